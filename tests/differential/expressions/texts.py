"""Edge values of STRING. A table holds a sample of each list, and literals are drawn from all."""

# fmt: off
PLAIN = [
    "", " ", "a", "ab", "AB", "ab ", " a b ", "abcabc", "a,b,,c", "Hello wORLD", "true", "false",
    "é漢字", "ÀΣ ßa", "a😀b", "a\nb",
]
NUMBERS = [
    "0", "1", "01", "-1", "+2", "2.0", "1.5", " 3 ", "1e2", ".5", "65", "0.1", "2147483648",
    "9007199254740993", "NaN", "0x1F", "1d", "1,000", "-", "1.", "Infinity", "1e400", "128",
]
TIMES = [
    "2024-01-31", "2024-1-2", "1970-01-01", "2024-02-29 12:34:56", "2024-02-29 12:34:56.789",
    "2024-01-31 00:00:00", "2024-03-10 02:30:00", "2023-02-30", "2024-13-01", " 2024-01-31 ",
    "2024-01-31T10:11:12", "2024-01-31 10:11", "20240131", "10:11:12", "2024/01/31", "0001-01-01",
    "2024-01-31 10:11:12 +08:00", "2024-01-31 25:00:00", "1969-12-31 23:59:59", "2024-01-31-05",
]
SPECIAL = {
    "regex": [
        "", "a", "b+", "(a)(b)?", "^.", ".$", r"\s+", r"\w+", r"\b", "[^a-c]", "(?i)ab", ",", "a*",
        r"\p{L}", "(", r"(\d+)|(.)", "(?iu)à", r"(?U)\w+", "(?m)^a|b$", "[a-z&&[^b]]", r"\0141",
        r"\p{InCJKUnifiedIdeographs}", r"\p{javaUpperCase}", r"(?<=\G..)", r"(?x) a \ ",
        r"[\ud800\udc00-\udbff\udfff]", r"\R", r"\Q,\E", r"(?<x>[ab])\w*\k<x>", r"\.",
    ],
    "replacement": ["", "-", "$0$0", "[$1]", r"\$", "é", "${x}", "$10"],
    "like": ["", "%", "_", "a%", "%b", "%b%", "a_", "a_b", r"a\_b", r"\%", "ab", "%a%c", "é__"],
    "date_pattern": [
        "yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss", "yyyyMMdd", "yy/M/d h:m:s a", "EEE, d MMM yyyy",
        "EEEE MMMM", "HH:mm:ss.SSS", "D w W F u", "YYYY-ww", "yyyy-MM-dd'T'HH:mm:ss", "z Z X", "",
        "yyyy-MM-dd HH:mm:ss XXX", "yyyy-MM-dd HH:mm:ss.S", "YYYY-MM-dd", "yyyy-MM-dd kk:mm",
        "G zzzz",
        "yyyy-dd-MM", "yyyy年M月", "hh 'o''clock'",
    ],
    "zone": [
        "UTC", "America/Los_Angeles", "Asia/Kolkata", "PST", "GMT+8", "Europe/Berlin", "x", "EST",
        "GMT-03:30", "Etc/GMT+5", "Australia/Lord_Howe",
    ],
    "weekday": ["MO", "tue", "Sunday", "SAT", "x", ""],
    "date_unit": ["MM", "MON", "MONTH", "Q", "QUARTER", "YY", "YYYY", "YEAR", "mm", "DD"],
    "charset": [
        "UTF-8", "utf8", "US-ASCII", "ISO-8859-1", "UTF-16", "UTF-16BE", "UTF-16LE", "GBK",
        "windows-1252", "UTF-32",
    ],
    "digits": ["0", "1", "101", "ff", "FF", "-7", "z", "12x", "", "fffffffffffffffff", "616"],
    "base64": ["", "YQ==", "YWI", "w6k=", "a b", "-_-_", "YQ==YQ=="],
    "cipher_key": ["1234567890123456", "123456789012345678901234", "short"],
    "number_pattern": [
        "#", "0.00", "#,##0.0#", "000", "#.##%", "$#,###", "0.0;(0.0)", "0.00E0", "##0.#E0",
        "'#'0.", ".#‰",
    ],
    "printf": [
        "%s", "%d", "%5s|", "%-5d|", "%05d", "%.2f", "%e", "%x", "%b", "%,d", "%%", "%s %s", "%S",
        "%.3g", "%a", "%(,.1f", "%#o", "%1$s %<s", "%tF",
    ],
    "json": [
        '{"a":1}', '{"a":"x","b":null}', '{"a":[1,2,{"b":3.50}]}', '{"a":{"b":[true]}}', "[1,2]",
        '[{"a":1},{"a":2}]', '{"a":1,"a":2}', '{"a":"\\u00e9\\n"}', '{"a":1e2}', "{", "", "1",
    ],
    "json_path": [
        "$", "$.a", "$.b", "$.a.b", "$.a[0]", "$.a[*]", "$.a[2].b", "$[0]", "$[*].a", "a",
    ],
    "json_key": ["a", "b", "A", ""],
    "url": [
        "http://u:p@example.org:80/a/b.html?k=1&j=x%20y#top", "https://example.org",
        "example.org/a",
        "ftp://example.org/?k", "http://example.org?j=1&k=", "",
    ],
    "url_part": [
        "HOST", "PATH", "QUERY", "REF", "PROTOCOL", "FILE", "AUTHORITY", "USERINFO", "host",
    ],
    "url_key": ["k", "j", "x"],
    "xml": [
        "<a><b>1</b><b>2.5</b></a>", '<a id="7"><c>x &amp; y</c></a>', "<a/>", "<a> 3 </a>", "",
        '<n:a xmlns:n="u"><n:b n:id="1">é漢</n:b></n:a>', "<a><b><![CDATA[<]]></b><!--c--></a>",
    ],
    "xpath": [
        "a/b", "a/b/text()", "//@id", "sum(a/b)", "count(//b) > 1", "a", "a/b[2]", "a/c",
        "name(*)", "string-length(a/b)", "a/b div 3",
    ],
    "mask_character": ["*", "Q", "", "xy"],
    "months_text": ["1-2", "-0-11", "1-12", "1", " 1-2 ", "+3-0"],
    "duration_text": ["1 02:03:04.5", "-0 0:0:1", "1 24:00:00", "1", "1 2:3", "0 0:0:0.1234567891"],
    "sentence": [
        "Hello there! How are you?", "It's 3.5 o'clock. Mr. X, e.g. me", "a-b c_d", "",
        "Pay $1,000.50 by 2024-01-31.", "他来了。かなカナ!",
    ],
}
# fmt: on
