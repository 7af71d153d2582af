-- A month of a web shop's logs, in DuckDB's SQL. Every value is a hash of the row number, so the rows
-- are the same each time. They are in order of time, give or take a minute.

create macro dice(seed, salt, sides) as (hash(seed, salt) % sides::ubigint)::bigint;
-- Low numbers are the most likely.
create macro skewed(seed, salt, sides) as floor(sides * pow(dice(seed, salt, 1000000) / 1e6, 3))::bigint;
create macro pick(seed, salt, choices) as choices[1 + skewed(seed, salt, len(choices))];
create macro word(seed, salt) as pick(seed, salt, [
  'red', 'shoes', 'lamp', 'garden', 'coffee', 'winter', 'phone', 'case', 'desk', 'chair', 'cotton',
  'kids', 'sale', 'gift', 'outdoor', 'steel', 'organic', 'wireless', 'vintage', 'café', 'mini', 'pro']);

create view logs as
with seeds as (
  select i, skewed(i, 1, getvariable('rows') // 10 + 1) as user_id,
         1740787200 + i * 2592000 // getvariable('rows') + dice(i, 2, 60) as ts,
         skewed(user_id, 3, 3000) as model,
         pick(user_id, 4, ['US', 'DE', 'GB', 'FR', 'IN', 'BR', 'JP', 'CA', 'ES', 'IT', 'MX', 'NL']) as country,
         pick(model, 5, ['Android', 'iOS', 'Windows', 'macOS', 'Linux']) as os,
         pick(model, 6, ['Chrome', 'Safari', 'Firefox', 'Edge', 'Googlebot']) as browser,
         pick(i, 7, ['view', 'click', 'search', 'cart', 'buy', 'return']) as event,
         pick(i, 8, ['newsletter', 'google', 'facebook', 'partner', 'direct']) as source
  from range(getvariable('rows')) as numbers(i))
select
  i as id,
  md5(i::string)::uuid::string as request_id,
  user_id,
  ts,
  strftime(make_timestamp(ts * 1000000), '%d/%b/%Y:%H:%M:%S') as logged_at,
  strftime(make_timestamp((ts - dice(i, 9, 30000000)) * 1000000), '%Y-%m-%d %H:%M:%S') as first_seen,
  strftime(make_timestamp(ts * 1000000), '%Y-%m-%d') as ds,
  event,
  country,
  pick(i, 10, [200, 200, 200, 304, 302, 404, 500, 503]) as status,
  (5 + skewed(i, 11, 5000))::int as latency,
  (dice(i, 12, 100000)::int * 0.01)::decimal(12, 2) as amount,
  concat_ws('.', 11 + dice(user_id, 13, 200), dice(user_id, 14, 256), dice(user_id, 15, 256),
            dice(i, 16, 4)) as ip,
  concat('https://', pick(i, 17, ['www', 'm', 'shop', 'api', 'blog']), '.example.',
         pick(user_id, 18, ['com', 'de', 'co.uk', 'fr']), '/', word(i, 19), '/item/', skewed(i, 20, 200000),
         '?q=', word(i, 21), '+', word(i, 22), '&utm_source=', source, '&page=', 1 + skewed(i, 23, 20)) as url,
  if(dice(i, 24, 3) = 0, null,
     concat('https://www.', source, '.com/', word(i, 25), '?ref=', dice(i, 26, 100000))) as referrer,
  concat('Mozilla/5.0 (', os, ' ', 8 + dice(model, 27, 10), '; Build/', dice(model, 28, 9000),
         ') AppleWebKit/537.36 (KHTML, like Gecko) ', browser, '/', 90 + dice(model, 29, 40), '.0.',
         dice(model, 30, 6000)) as agent,
  concat('{"version":', 1 + dice(i, 31, 3), ',"action":"', event, '","user":{"id":', user_id, ',"plan":"',
         pick(user_id, 32, ['free', 'plus', 'team']), '","verified":', dice(user_id, 33, 2) = 0,
         '},"query":"', word(i, 21), if(dice(i, 34, 20) = 0, ' \"exact\" ', ' '), word(i, 22),
         '","results":[{"sku":"S', skewed(i, 35, 50000), '","rank":1},{"sku":"S', skewed(i, 36, 50000),
         '","rank":2}],', if(dice(i, 37, 4) = 0, concat('"coupon":"SAVE', dice(i, 38, 50), '",'), ''),
         '"duration":', dice(i, 39, 9000), ',"source":"', source, '"}') as payload,
  array_to_string([word(i, 40), word(i, 41), word(i, 42), word(i, 43), word(i, 44)][:1 + dice(i, 45, 5)], ',')
    as tags,
  concat('lang=', lower(country), ';theme=', pick(user_id, 46, ['light', 'dark']), ';bucket=',
         dice(user_id, 47, 100), ';visit=', dice(i, 48, 1000)) as cookie,
  {'os': os, 'os_version': concat(8 + dice(model, 27, 10), '.', dice(model, 49, 5)), 'browser': browser,
   'model': concat('M-', model), 'width': (320 + 16 * dice(model, 50, 100))::int,
   'height': (480 + 16 * dice(model, 51, 60))::int, 'is_mobile': os in ('Android', 'iOS'),
   'advertising_id': md5(user_id::string), 'carrier': concat('carrier-', dice(user_id, 52, 300)),
   'battery': dice(i, 53, 1000) / 1000, 'latitude': dice(i, 54, 1800000) / 10000 - 90,
   'longitude': dice(i, 55, 3600000) / 10000 - 180} as device,
  map(['experiment', 'region', 'cache', 'host'],
      [concat('exp-', dice(user_id, 56, 40)), pick(i, 57, ['us-east', 'eu-west', 'ap-south']),
       pick(i, 58, ['hit', 'miss']), concat('web-', dice(i, 59, 500))]) as attributes,
  [{'sku': concat('S', skewed(i * 4 + n, 60, 50000)), 'quantity': (1 + skewed(i * 4 + n, 61, 5))::int,
    'price': (dice(i * 4 + n, 62, 20000)::int * 0.01)::decimal(8, 2)} for n in range(dice(i, 63, 4))] as items
from seeds;
