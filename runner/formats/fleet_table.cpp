#include "formats/fleet_table.hpp"

#include <algorithm>

#include <shakedown/json.hpp>
#include <shakedown/text.hpp>

#include "formats/html_frame.hpp"
#include "support/escape.hpp"

namespace shakedown {
namespace {

constexpr const char* legend = ". passed, w waived, k known failure, F failed, - not run";

// On the console each column takes a line for its name, so a wider table leaves out those that tell nothing.
constexpr std::size_t narrow_table = 12;

std::string key_text(const Fleet& fleet, std::size_t columns) {
  if (columns == fleet.sample_count()) return legend;
  const std::size_t left_out = fleet.sample_count() - columns;
  if (columns == fleet_column_limit)
    return format("{}. Only the worst {} samples have a column, and {} have none.", legend, columns, left_out);
  return format("{}. {} samples passed on every host that has results, and have no column.", legend, left_out);
}

const Cell* cell_of(const HostGroup& group, const std::string& sample) {
  const auto found = group.cells.find(sample);
  return found == group.cells.end() ? nullptr : &found->second;
}

std::string signs(const HostGroup& group, const std::vector<std::string>& samples, const char* after_each) {
  std::string text;
  for (const std::string& sample : samples) {
    const Cell* cell = cell_of(group, sample);
    text += (cell == nullptr ? '-' : cell->sign()) + std::string(after_each);
  }
  return text;
}

std::string html_row(const Fleet& fleet, const HostGroup& group, const std::vector<std::string>& samples) {
  std::string html = format("<tr><td><details><summary><span class=\"{}\">{}</span>: {}</summary>",
                            name_of(group.status()), group.hosts.size(), xml_text(group.host_names()));
  for (const HostGroup::Host& host : group.hosts)
    html += format("{}: {}<br/>", xml_text(host.name), xml_text(host.file));
  html += format("</details><small>{}", xml_text(group.hardware));
  for (const std::string& remark : fleet.remarks_on(group)) html += format("<br/><b>{}</b>", xml_text(remark));
  html += "</small></td>";
  for (const std::string& sample : samples) {
    const Cell* cell = cell_of(group, sample);
    html += cell == nullptr ? "<td>-</td>"
                            : format(R"(<td class="{}" title="{}">{}</td>)", cell->status(),
                                     xml_attribute(cell->text()), cell->sign());
  }
  return html + "</tr>\n";
}

}  // namespace

std::string fleet_console(const Fleet& fleet) {
  std::vector<std::string> samples = fleet.columns();
  if (samples.size() > narrow_table && samples.size() == fleet.sample_count()) {
    const auto tells_nothing = [&](const std::string& sample) { return fleet.passed_everywhere(sample); };
    samples.erase(std::remove_if(samples.begin(), samples.end(), tells_nothing), samples.end());
  }
  std::string text;
  std::string lines;  // from each sample's name down to its column
  for (const std::string& sample : samples) {
    text += format("       {}{}\n", lines, one_line(sample));
    lines += "| ";
  }
  text += format("hosts  {}\n", lines);
  for (const HostGroup* group : fleet.groups()) {
    text += format("{:>5}  {} {}\n       {}\n", group->hosts.size(), signs(*group, samples, " "),
                   one_line(group->host_names()), one_line(group->hardware));
    for (const std::string& remark : fleet.remarks_on(*group)) text += format("       {}\n", one_line(remark));
  }
  return text + format("\n{}\n{}\n", key_text(fleet, samples.size()), fleet.counts_text());
}

std::string fleet_markdown(const Fleet& fleet) {
  const std::vector<std::string> samples = fleet.columns();
  std::string text =
      format("## Shakedown\n\n{}\n\n| count | hosts | hardware | what stands out |", fleet.counts_text());
  std::string rule = "\n|--:|---|---|---|";
  for (const std::string& sample : samples) {
    text += format(" {} |", markdown_text(sample));
    rule += "---|";
  }
  text += rule + "\n";
  for (const HostGroup* group : fleet.groups()) {
    text += format("| {} | {} | {} | {} | {}\n", group->hosts.size(), markdown_text(group->host_names()),
                   markdown_text(group->hardware), markdown_text(join(fleet.remarks_on(*group), "; ")),
                   signs(*group, samples, " | "));
  }
  return text + format("\nKey: {}\n", markdown_text(key_text(fleet, samples.size())));
}

std::string fleet_html(const Fleet& fleet) {
  const std::vector<std::string> samples = fleet.columns();
  std::string html =
      format("<h1>Shakedown</h1>\n<p>{}</p>\n<div class=\"scroll\"><table class=\"fleet\"><tr><th>hosts</th>",
             fleet.counts_text());
  for (const std::string& sample : samples)
    html += format("<th><div class=\"upright\">{}</div></th>", xml_text(sample));
  html += "</tr>\n";
  for (const HostGroup* group : fleet.groups()) html += html_row(fleet, *group, samples);
  return html_document(fleet.counts_text(),
                       html + format("</table></div>\n<p>Key: {}</p>\n", key_text(fleet, samples.size())));
}

std::string fleet_json(const Fleet& fleet) {
  Json groups = Json::array();
  for (const HostGroup* group : fleet.groups()) {
    Json hosts = Json::array();
    for (const HostGroup::Host& host : group->hosts) hosts.push_back({{"host", host.name}, {"file", host.file}});
    Json samples = Json::array();
    for (const auto& [sample, cell] : group->cells) {
      samples.push_back({{"sample", sample}, {"status", cell.status()}, {"cause", cell.cause}});
    }
    groups.push_back({{"hosts", hosts},
                      {"status", name_of(group->status())},
                      {"hardware", group->hardware},
                      {"problem", group->problem.empty() ? Json() : Json(group->problem)},
                      {"samples", samples}});
  }
  return json_text({{"format", 1}, {"complete", fleet.complete}, {"groups", groups}}, 2) + "\n";
}

}  // namespace shakedown
