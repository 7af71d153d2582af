#include <cstdlib>
#include <mutex>

#include <aws/core/Aws.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/client/DefaultRetryStrategy.h>
#include <aws/core/utils/HashingUtils.h>
#include <aws/core/utils/json/JsonSerializer.h>
#include <aws/core/utils/stream/PreallocatedStreamBuf.h>
#include <aws/s3/S3Client.h>
#include <aws/s3/model/AbortMultipartUploadRequest.h>
#include <aws/s3/model/CompleteMultipartUploadRequest.h>
#include <aws/s3/model/CreateMultipartUploadRequest.h>
#include <aws/s3/model/DeleteObjectRequest.h>
#include <aws/s3/model/DeleteObjectsRequest.h>
#include <aws/s3/model/GetObjectRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <aws/s3/model/ListMultipartUploadsRequest.h>
#include <aws/s3/model/ListObjectsV2Request.h>
#include <aws/s3/model/PutObjectRequest.h>
#include <aws/s3/model/UploadPartCopyRequest.h>
#include <aws/s3/model/UploadPartRequest.h>

#include "fs/module/certificates.h"
#include "fs/module/counting_transport.h"
#include "fs/s3_client.h"

namespace skep::s3 {
namespace {

namespace model = Aws::S3::Model;
using Aws::Utils::HashingUtils;

constexpr const char* kTokenName = "skep-upload";
const Reply kDone = {200};
const Reply kGarbled = {0, "", "the answer was incomplete"};

void StartSdk(IsAbandoned is_abandoned) {
  static std::once_flag once;
  std::call_once(once, [&] {
    Aws::SDKOptions options;
    options.httpOptions.compliantRfc3986Encoding = true;
    options.httpOptions.preservePathSeparators = true;
    options.httpOptions.httpClientFactory_create_fn = [is_abandoned] {
      return std::make_shared<CountingTransportFactory>(is_abandoned);
    };
    Aws::InitAPI(options);
  });
}

std::shared_ptr<Aws::Auth::AWSCredentialsProvider> CredentialsFor(const ClientOptions& options) {
  if (options.anonymous) {
    return std::make_shared<Aws::Auth::AnonymousAWSCredentialsProvider>();
  }
  if (options.access_key.empty()) {
    return std::make_shared<Aws::Auth::DefaultAWSCredentialsProviderChain>();
  }
  return std::make_shared<Aws::Auth::SimpleAWSCredentialsProvider>(
      options.access_key, options.secret_key, options.session_token);
}

Aws::S3::S3ClientConfiguration ConfigurationFor(const ClientOptions& options) {
  // The instance's own region is not worth a wait, since a bucket names its region when asked.
  Aws::S3::S3ClientConfiguration configuration(
      Aws::Client::ClientConfigurationInitValues{.shouldDisableIMDS = true});
  if (!options.region.empty()) {
    configuration.region = options.region;
  }
  if (!options.endpoint.empty()) {
    configuration.endpointOverride = options.endpoint;
  }
  if (const char* bundle = std::getenv("AWS_CA_BUNDLE")) {
    configuration.caFile = bundle;
  } else if (const char* system = CertificateBundle()) {
    configuration.caFile = system;
  }
  configuration.useVirtualAddressing = !options.path_style;
  configuration.allowSystemProxy = !options.endpoint.starts_with("http://");
  configuration.retryStrategy = std::make_shared<Aws::Client::DefaultRetryStrategy>(0);
  configuration.maxConnections = 1024;  // The caller has the limit that counts.
  configuration.connectTimeoutMs = 5'000;
  configuration.requestTimeoutMs = 30'000;  // Of silence.
  configuration.disableExpectHeader = true;
  // Bodies carry an MD5 sum instead, which every store understands.
  configuration.checksumConfig.requestChecksumCalculation =
      Aws::Client::RequestChecksumCalculation::WHEN_REQUIRED;
  configuration.checksumConfig.responseChecksumValidation =
      Aws::Client::ResponseChecksumValidation::WHEN_REQUIRED;
  return configuration;
}

// A request's body, read in place.
class Body {
 public:
  explicit Body(std::string_view bytes)
      : buffer_(reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())), bytes.size()),
        size_(static_cast<std::int64_t>(bytes.size())) {}

  void AttachTo(auto& request) {
    const auto stream = std::make_shared<Aws::IOStream>(&buffer_);
    request.SetContentMD5(HashingUtils::Base64Encode(HashingUtils::CalculateMD5(*stream)));
    request.SetContentLength(size_);
    request.SetBody(stream);
  }

 private:
  Aws::Utils::Stream::PreallocatedStreamBuf buffer_;
  std::int64_t size_;
};

// Listings are asked for in this form because XML cannot hold every key.
std::string DecodeKey(const std::string& key, model::EncodingType encoding) {
  return encoding == model::EncodingType::url ? Aws::Utils::StringUtils::URLDecode(key.c_str())
                                              : key;
}

Encryption EncryptionIn(const auto& result) {
  switch (result.GetServerSideEncryption()) {
    case model::ServerSideEncryption::AES256:
      return {Encryption::Kind::kStoreKey};
    case model::ServerSideEncryption::aws_kms:
      return {Encryption::Kind::kKmsKey, result.GetSSEKMSKeyId()};
    case model::ServerSideEncryption::aws_kms_dsse:
      return {Encryption::Kind::kKmsKeyTwice, result.GetSSEKMSKeyId()};
    default:
      return {};
  }
}

// As its header holds it: JSON, in Base64.
std::string EncodeContext(const std::map<std::string, std::string>& context) {
  Aws::Utils::Json::JsonValue json;
  for (const auto& [name, value] : context) {
    json.WithString(name, value);
  }
  const std::string text = json.View().WriteCompact();
  return HashingUtils::Base64Encode(
      {reinterpret_cast<const unsigned char*>(text.data()), text.size()});
}

class AwsClient final : public Client {
 public:
  explicit AwsClient(const ClientOptions& options)
      : options_(options), credentials_(CredentialsFor(options)) {
    Connect();
  }

  Reply List(const ListRequest& request, Page& page) override {
    auto list = Request<model::ListObjectsV2Request>();
    list.WithPrefix(request.prefix).WithMaxKeys(request.most);
    list.SetEncodingType(model::EncodingType::url);
    if (!request.flat) {
      list.SetDelimiter("/");
    }
    if (!request.continuation.empty()) {
      list.SetContinuationToken(request.continuation);
    }
    const auto outcome = Sdk()->ListObjectsV2(list);
    if (!outcome.IsSuccess()) {
      return ReplyOf(outcome);
    }
    const model::ListObjectsV2Result& result = outcome.GetResult();
    page = {{}, result.GetIsTruncated() ? result.GetNextContinuationToken() : ""};
    for (const model::Object& object : result.GetContents()) {
      page.objects.push_back({.key = DecodeKey(object.GetKey(), result.GetEncodingType()),
                              .size = object.GetSize(),
                              .tag = object.GetETag(),
                              .modified = object.GetLastModified().Millis()});
    }
    for (const model::CommonPrefix& prefix : result.GetCommonPrefixes()) {
      page.objects.push_back({DecodeKey(prefix.GetPrefix(), result.GetEncodingType())});
    }
    // Whatever else answers 200 must not pass for an empty or a shorter directory.
    const bool whole =
        !result.GetName().empty() && result.GetIsTruncated() != page.continuation.empty();
    return whole ? kDone : kGarbled;
  }

  Reply Head(Object& object) override {
    const auto outcome = Sdk()->HeadObject(Request<model::HeadObjectRequest>().WithKey(object.key));
    if (outcome.IsSuccess()) {
      const auto& metadata = outcome.GetResult().GetMetadata();
      object.size = outcome.GetResult().GetContentLength();
      object.token = metadata.contains(kTokenName) ? metadata.at(kTokenName) : "";
      object.encryption = EncryptionIn(outcome.GetResult());
      object.tag = outcome.GetResult().GetETag();
      object.is_ciphertext = IsCiphertext(outcome.GetResult());
    }
    return ReplyOf(outcome);
  }

  Reply Get(Object& object, const std::string& http_range, std::string& bytes) override {
    auto get = Request<model::GetObjectRequest>();
    get.WithKey(object.key).WithRange(http_range);
    if (!object.tag.empty()) {
      get.SetIfMatch(object.tag);
    }
    const auto outcome = Sdk()->GetObject(get);
    if (!outcome.IsSuccess()) {
      return ReplyOf(outcome);
    }
    const model::GetObjectResult& result = outcome.GetResult();
    bytes.resize(static_cast<std::size_t>(result.GetContentLength()));
    if (result.GetBody().read(bytes.data(), std::ssize(bytes)).gcount() != std::ssize(bytes)) {
      return kGarbled;
    }
    const std::string& range = result.GetContentRange();  // "bytes 0-9/443"
    object.size = range.empty() ? std::ssize(bytes)
                                : std::strtoll(range.c_str() + range.rfind('/') + 1, nullptr, 10);
    object.tag = result.GetETag();
    object.is_ciphertext = IsCiphertext(result);
    return object.size >= std::ssize(bytes) ? kDone : kGarbled;
  }

  Reply Put(const std::string& key, std::string_view content) override {
    Body body(content);
    auto put = Request<model::PutObjectRequest>();
    put.SetKey(key);
    put.SetContentType(key.ends_with('/') ? "application/x-directory" : "application/octet-stream");
    DescribeNewObject(put, options_.encryption);
    body.AttachTo(put);
    return ReplyOf(Sdk()->PutObject(put));
  }

  Reply Delete(const std::string& key) override {
    return ReplyOf(Sdk()->DeleteObject(Request<model::DeleteObjectRequest>().WithKey(key)));
  }

  Reply DeleteBatch(std::span<const std::string> keys, std::string& refused_key) override {
    model::Delete batch;
    batch.SetQuiet(true);
    for (const std::string& key : keys) {
      batch.AddObjects(model::ObjectIdentifier().WithKey(key));
    }
    auto request = Request<model::DeleteObjectsRequest>();
    request.SetDelete(std::move(batch));
    request.SetAdditionalCustomHeaderValue(
        "content-md5",
        HashingUtils::Base64Encode(HashingUtils::CalculateMD5(request.SerializePayload())));
    const auto outcome = Sdk()->DeleteObjects(request);
    if (outcome.IsSuccess()) {
      for (const model::Error& error : outcome.GetResult().GetErrors()) {
        if (error.GetCode() != "NoSuchKey") {
          const bool busy = error.GetCode() == "InternalError" || error.GetCode() == "SlowDown";
          refused_key = error.GetKey();
          return {busy ? 503 : 403, error.GetCode(), error.GetMessage()};
        }
      }
    }
    return ReplyOf(outcome);
  }

  Reply StartUpload(const std::string& key, const Encryption& wanted, Upload& upload,
                    Encryption& granted) override {
    auto start = Request<model::CreateMultipartUploadRequest>();
    start.WithKey(key).WithContentType("application/octet-stream");
    start.AddMetadata(kTokenName, upload.token);
    DescribeNewObject(start, wanted);
    const auto outcome = Sdk()->CreateMultipartUpload(start);
    if (!outcome.IsSuccess()) {
      return ReplyOf(outcome);
    }
    upload.id = outcome.GetResult().GetUploadId();
    granted = EncryptionIn(outcome.GetResult());
    Reply reply = upload.id.empty() ? kGarbled : kDone;
    reply.was_resent = CountingTransport::sendings() > 1;
    return reply;
  }

  Reply UploadPart(const std::string& key, const std::string& upload_id, int number,
                   std::string_view bytes, std::string& tag) override {
    Body body(bytes);
    auto part = Request<model::UploadPartRequest>();
    part.WithKey(key).WithUploadId(upload_id).WithPartNumber(number);
    body.AttachTo(part);
    const auto outcome = Sdk()->UploadPart(part);
    if (!outcome.IsSuccess()) {
      return ReplyOf(outcome);
    }
    tag = outcome.GetResult().GetETag();
    return tag.empty() ? kGarbled : kDone;
  }

  Reply CopyPart(const Object& source, const std::string& http_range, const std::string& key,
                 const std::string& upload_id, int number, std::string& tag) override {
    auto part = Request<model::UploadPartCopyRequest>();
    part.WithKey(key).WithUploadId(upload_id).WithPartNumber(number);
    part.WithCopySource(options_.bucket + "/" + source.key).WithCopySourceIfMatch(source.tag);
    if (!http_range.empty()) {
      part.SetCopySourceRange(http_range);
    }
    const auto outcome = Sdk()->UploadPartCopy(part);
    if (!outcome.IsSuccess()) {
      return ReplyOf(outcome);
    }
    tag = outcome.GetResult().GetCopyPartResult().GetETag();
    return tag.empty() ? kGarbled : kDone;
  }

  Reply CompleteUpload(const std::string& key, const Upload& upload) override {
    model::CompletedMultipartUpload parts;
    int number = 0;
    for (const std::string& tag : upload.parts) {
      parts.AddParts(model::CompletedPart().WithPartNumber(++number).WithETag(tag));
    }
    auto complete = Request<model::CompleteMultipartUploadRequest>();
    complete.WithKey(key).WithUploadId(upload.id).WithMultipartUpload(std::move(parts));
    const auto outcome = Sdk()->CompleteMultipartUpload(complete);
    // The status is sent before the work is done, so only the body shows success.
    return outcome.IsSuccess() && outcome.GetResult().GetETag().empty() ? kGarbled
                                                                        : ReplyOf(outcome);
  }

  Reply AbortUpload(const std::string& key, const std::string& upload_id) override {
    return ReplyOf(Sdk()->AbortMultipartUpload(
        Request<model::AbortMultipartUploadRequest>().WithKey(key).WithUploadId(upload_id)));
  }

  Reply ListUploads(const std::string& key, std::vector<std::string>& upload_ids) override {
    // One page will do: a key sorts before all others that start with it.
    auto list = Request<model::ListMultipartUploadsRequest>();
    list.WithPrefix(key).WithEncodingType(model::EncodingType::url);
    const auto outcome = Sdk()->ListMultipartUploads(list);
    upload_ids.clear();
    if (outcome.IsSuccess()) {
      for (const model::MultipartUpload& upload : outcome.GetResult().GetUploads()) {
        if (DecodeKey(upload.GetKey(), outcome.GetResult().GetEncodingType()) == key) {
          upload_ids.push_back(upload.GetUploadId());
        }
      }
    }
    return ReplyOf(outcome);
  }

 private:
  template <class Kind>
  Kind Request() const {
    Kind request;
    request.SetBucket(options_.bucket);
    if (options_.requester_pays) {
      request.SetRequestPayer(model::RequestPayer::requester);
    }
    return request;
  }

  // Amazon's encrypting clients keep the wrapped key under one of these names.
  static bool IsCiphertext(const auto& result) {
    const auto& metadata = result.GetMetadata();
    return metadata.contains("x-amz-key") || metadata.contains("x-amz-key-v2") ||
           metadata.contains("x-amz-3");
  }

  void DescribeNewObject(auto& request, const Encryption& encryption) const {
    if (!options_.acl.empty()) {
      request.SetAdditionalCustomHeaderValue("x-amz-acl", options_.acl);
    }
    // As in Hadoop, a directory's marker stays in the standard class.
    if (!options_.storage_class.empty() && !request.GetKey().ends_with('/')) {
      request.SetAdditionalCustomHeaderValue("x-amz-storage-class", options_.storage_class);
    }
    if (encryption.kind == Encryption::Kind::kStoreKey) {
      request.SetServerSideEncryption(model::ServerSideEncryption::AES256);
    } else if (encryption.kind != Encryption::Kind::kNone) {
      request.SetServerSideEncryption(encryption.kind == Encryption::Kind::kKmsKey
                                          ? model::ServerSideEncryption::aws_kms
                                          : model::ServerSideEncryption::aws_kms_dsse);
      if (!encryption.key.empty()) {
        request.SetSSEKMSKeyId(encryption.key);
      }
      if (!options_.encryption_context.empty()) {
        request.SetSSEKMSEncryptionContext(EncodeContext(options_.encryption_context));
      }
    }
  }

  void Connect() {
    const Aws::S3::S3ClientConfiguration configuration = ConfigurationFor(options_);
    options_.region = configuration.region;
    sdk_ = std::make_shared<Aws::S3::S3Client>(credentials_, nullptr, configuration);
  }

  std::shared_ptr<Aws::S3::S3Client> Sdk() {
    const std::scoped_lock lock(mutex_);
    return sdk_;
  }

  Reply ReplyOf(const auto& outcome) {
    return outcome.IsSuccess() ? kDone : Failure(outcome.GetError());
  }

  Reply Failure(const Aws::S3::S3Error& error) {
    Reply reply{static_cast<int>(error.GetResponseCode()), error.GetExceptionName(),
                error.GetMessage()};
    const bool cut_off = error.GetErrorType() == Aws::S3::S3Errors::NETWORK_CONNECTION;
    if (reply.status < 0 && !cut_off && !error.ShouldRetry()) {
      reply.status = 400;  // The SDK would not even send it.
    } else if (reply.status < 300 || cut_off || reply.code == "RequestTimeout" ||
               FollowRegion(error)) {
      reply.status = 0;
    }
    return reply;
  }

  // Whether the request went to the wrong one of AWS's regions, and the next will not.
  bool FollowRegion(const Aws::S3::S3Error& error) {
    const auto& headers = error.GetResponseHeaders();
    const auto region = headers.find("x-amz-bucket-region");
    if (region == headers.end() || !options_.endpoint.empty()) {
      return false;
    }
    const std::scoped_lock lock(mutex_);
    if (region->second == options_.region) {
      // Another thread may have been sent there first.
      return error.GetResponseCode() == Aws::Http::HttpResponseCode::MOVED_PERMANENTLY;
    }
    options_.region = region->second;
    Connect();
    return true;
  }

  ClientOptions options_;  // Only the region changes.
  const std::shared_ptr<Aws::Auth::AWSCredentialsProvider> credentials_;
  std::mutex mutex_;
  std::shared_ptr<Aws::S3::S3Client> sdk_;
};

}  // namespace
}  // namespace skep::s3

skep::s3::Client* SkepMakeS3Client(const skep::s3::ClientOptions& options,
                                   skep::IsAbandoned is_abandoned) {
  skep::s3::StartSdk(is_abandoned);
  return new skep::s3::AwsClient(options);
}
