// A job as JSON, for the files of results and benchmarks.
#include <nlohmann/json.hpp>

#include "job/job.hpp"

namespace swarmfit::job {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const Node& node) {
  if (node.kind == Node::Kind::text || node.kind == Node::Kind::formula) return node.text;
  if (node.kind == Node::Kind::plain) return Json::parse(node.text, nullptr, false);
  Json json = node.kind == Node::Kind::map ? Json::object() : Json::array();
  for (const Node& child : node.children) {
    (json.is_object() ? json[child.key] : json.emplace_back()) = to_json(child);
  }
  return json;
}

}  // namespace

std::string job_to_json(const Job& job) {
  return to_json(job_to_tree(job)).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace swarmfit::job
