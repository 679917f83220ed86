#include "fleet/transports.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include <shakedown/result.hpp>
#include <shakedown/text.hpp>

#include "process/command_words.hpp"
#include "support/bounded_log.hpp"
#include "support/escape.hpp"

namespace shakedown {
namespace {

constexpr double seconds_for_a_query = 30;
constexpr int seconds_to_get_a_host = 20;

Outcome ask(Children& children, const Words& words) {
  return children.run_all({{words, {}, seconds_for_a_query, /*errors_apart=*/true, std::size_t{4} << 20}}, 1).front();
}

// A name goes on to ssh as an argument, and becomes a file's name.
bool is_host_name(const std::string& name) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains("_.@:-", {&c, 1});
  };
  return name.size() <= 200 && name[0] != '-' && name[0] != '.' && std::all_of(name.begin(), name.end(), is_plain);
}

Words expand(Children& children, Words command, const std::string& list) {
  if (list.empty() || list[0] == '-') throw UsageError(format("'{}' is not a list of hosts", list));
  command.push_back(list);
  const Outcome outcome = ask(children, command);
  std::string output = outcome.output;
  std::replace(output.begin(), output.end(), '\n', ' ');
  Words hosts;
  std::set<std::string> seen{""};
  for (const std::string& name : split(output, ' ')) {
    if (!seen.insert(name).second) continue;
    if (!is_host_name(name)) throw UsageError(format("'{:.200}' is not a host's name", name));
    hosts.push_back(name);
    if (hosts.size() > host_limit) throw UsageError(format("'{}' is over the limit of {} hosts", list, host_limit));
  }
  if (outcome.ending.kind != Ending::Kind::exited || outcome.ending.code != 0 || hosts.empty()) {
    throw UsageError(format("{} finds no host in '{}'. {}", command.front(), list, shortened(outcome.errors, 400)));
  }
  return hosts;
}

struct Node {
  int gpus = 0;
  Words partitions;
};

// If Slurm doesn't answer, this is empty, and srun says why for each host.
std::map<std::string, Node> ask_about_nodes(Children& children, const std::string& sinfo,
                                            const std::string& node_list) {
  std::map<std::string, Node> nodes;
  const Outcome outcome = ask(children, {sinfo, "--noheader", "--Node", "--nodes=" + node_list, "--format=%N|%R|%G"});
  for (const std::string& line : split(outcome.output, '\n')) {
    const Words fields = split(line, '|');
    if (fields.size() != 3) continue;
    nodes[fields[0]].partitions.push_back(fields[1]);
    nodes[fields[0]].gpus = gpus_in_gres(fields[2]);
  }
  return nodes;
}

}  // namespace

int gpus_in_gres(std::string_view gres) {
  int count = 0;
  for (const std::string& entry : split(gres, ',')) {
    const Words parts = split(entry.substr(0, entry.find('(')), ':');
    if (parts.size() > 1 && parts.front() == "gpu")
      count += std::strtol(parts.back().substr(0, 4).c_str(), nullptr, 10);
  }
  return count;
}

// One srun for each node: a job on several would wait for a node that is down, or end with it.
Transport slurm(Children& children, const std::string& node_list, const Words& options) {
  const std::string advice = "--slurm needs Slurm's client programs.";
  const std::string srun = find_on_path("srun", advice);
  const Words hosts = expand(children, {find_on_path("scontrol", advice), "show", "hostnames"}, node_list);
  const std::map<std::string, Node> nodes = ask_about_nodes(children, find_on_path("sinfo", advice), node_list);
  return {hosts, [=](const std::string& host, const Words& remote_command) {
            Words words{srun,
                        "--nodes=1",
                        "--ntasks=1",
                        "--nodelist=" + host,
                        "--exclusive",
                        "--job-name=shakedown",
                        format("--immediate={}", seconds_to_get_a_host)};
            if (const auto found = nodes.find(host); found != nodes.end()) {
              words.push_back("--partition=" + join(found->second.partitions, ","));
              if (found->second.gpus > 0) words.push_back(format("--gres=gpu:{}", found->second.gpus));
            }
            words.insert(words.end(), options.begin(), options.end());
            words.insert(words.end(), remote_command.begin(), remote_command.end());
            return words;
          }};
}

// One clush for each host, so that each has an output and an exit code of its own.
Transport clustershell(Children& children, const std::string& node_set, const Words& options) {
  const std::string advice = "--ssh needs ClusterShell.";
  const std::string clush = find_on_path("clush", advice);
  return {expand(children, {find_on_path("nodeset", advice), "--expand"}, node_set),
          [=](const std::string& host, const Words& remote_command) {
            Words words{clush, "-N", "-S", "--nostdin", "-t", std::to_string(seconds_to_get_a_host), "-w", host};
            words.insert(words.end(), options.begin(), options.end());
            std::string line = "exec";  // ssh gives this to a shell
            for (const std::string& word : remote_command) line += " " + posix_word(word);
            words.push_back(line);
            return words;
          }};
}

}  // namespace shakedown
