#include "lib/build/report.h"

#include "formats/image/resample.h"
#include "formats/packing/pack_file.h"
#include "formats/support/system/parallel.h"
#include "formats/support/text.h"
#include "lib/inspect/preview.h"
#include "lib/inspect/table.h"

namespace meshc {
namespace {

constexpr Index thumbnail_side = 112;

constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>meshc report</title>
<style>
:root { color-scheme: light dark; font: 15px system-ui, sans-serif }
body { margin: 1.5em }
table { border-collapse: collapse; width: 100%; margin-top: 1em }
th, td { padding: .4em .7em; text-align: left; border-bottom: 1px solid #8884 }
th { position: sticky; top: 0; background: Canvas }
th button { all: unset; cursor: pointer }
th[aria-sort=ascending] button::after { content: " \25B4" }
th[aria-sort=descending] button::after { content: " \25BE" }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
img { display: block; border-radius: 4px }
p { margin: .2em 0 }
td:nth-child(2), td:last-child { overflow-wrap: anywhere; min-width: 16em }
.error, .failed { color: #e0483c } .warning { color: #b97c00 } .note { color: #888 }
</style>
<h1>meshc report</h1>
)";

constexpr std::string_view table_head =
    R"(<input id="filter" type="search" placeholder="Filter by name, status or message" size="40" aria-label="Filter">
<table>
<thead><tr><th></th><th><button>Model</button></th><th><button>Status</button></th>
<th class="number"><button>Triangles</button></th><th class="number"><button>Vertices</button></th>
<th class="number"><button>Parts</button></th><th class="number"><button>Levels</button></th>
<th class="number"><button>Size</button></th><th><button>Diagnostics</button></th></tr></thead>
<tbody>
)";

constexpr std::string_view page_foot = R"html(</tbody>
</table>
<script>
const body = document.querySelector("tbody");
document.querySelector("#filter").addEventListener("input", (event) => {
  const wanted = event.target.value.toLowerCase();
  for (const row of body.rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
});
for (const head of document.querySelectorAll("th:has(button)")) {
  head.addEventListener("click", () => {
    const sign = head.ariaSort === "ascending" ? -1 : 1;
    for (const other of head.parentNode.cells) other.ariaSort = null;
    head.ariaSort = sign > 0 ? "ascending" : "descending";
    const order = (a, b) =>
      "key" in a.dataset ? a.dataset.key - b.dataset.key : a.textContent.localeCompare(b.textContent);
    body.append(...[...body.rows].sort((a, b) => sign * order(a.cells[head.cellIndex], b.cells[head.cellIndex])));
  });
}
</script>
</html>
)html";

/// For the text of an element. Nothing from a model goes into an attribute or the script.
std::string escaped(std::string_view name) {
    std::string text;
    for (const char byte : printable(name))
        text += byte == '&' ? "&amp;" : byte == '<' ? "&lt;" : byte == '>' ? "&gt;" : std::string(1, byte);
    return text;
}

std::string to_base64(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        std::array<unsigned char, 3> group{};
        const std::size_t count = bytes.copy(reinterpret_cast<char*>(group.data()), 3, at);
        const auto bits = static_cast<unsigned>(group[0] << 16 | group[1] << 8 | group[2]);
        for (std::size_t digit = 0; digit < 4; ++digit)
            text += digit <= count ? digits[bits >> (18 - 6 * digit) & 63] : '=';
    }
    return text;
}

std::string paragraphs(const std::vector<Diagnostic>& diagnostics, const std::string& subject) {
    std::string html;
    for (const Diagnostic& diagnostic : diagnostics) {
        const std::string line = to_line(diagnostic), own = printable(subject) + ": ";
        html += fmt::format("<p class=\"{}\">{}</p>", name_of(diagnostic.severity),
                            escaped(line.substr(line.starts_with(own) ? own.size() : 0)));
    }
    return html;
}

std::string number_cell(std::uint64_t key, const std::string& text) {
    return fmt::format("<td class=\"number\" data-key=\"{}\">{}</td>", key, text);
}

std::string row(const std::string& picture, const std::string& name, Outcome outcome, const std::string& numbers,
                const JobResult& result, const std::string& messages) {
    return fmt::format("<tr><td>{0}</td><td>{1}</td><td class=\"{2}\">{2}</td>{3}<td data-key=\"{4}\">{5}</td></tr>\n",
                       picture, escaped(name), name_of(outcome), numbers, result.diagnostics.size(), messages);
}

std::string model_numbers(const pack::Pack& pack, const pack::Model& model) {
    const pack::Level& full = pack.levels[model.levels.first];
    std::vector<std::string> levels;
    for (const pack::Level& level : pack.levels[pack::Range{model.levels.first + 1, model.levels.count - 1}])
        levels.push_back(fmt::format("{} (&plusmn;{:.3g})", with_commas(level.triangle_count), level.error));
    std::string cells;
    for (const std::uint32_t count : {full.triangle_count, full.vertex_count, full.parts.count})
        cells += number_cell(count, with_commas(count));
    return cells + number_cell(levels.size(), join(levels, "<br>")) +
           number_cell(pack.header.file_size, format_size(pack.header.file_size));
}

/// One for each model.
std::string rows_of(const Job& job, const JobResult& result) {
    std::string html;
    if (result.outcome == Outcome::failed) {
        for (int column = 0; column < 5; ++column)
            html += number_cell(0, "");
        return row("", job.subject(), result.outcome, html, result, paragraphs(result.diagnostics, job.subject()));
    }
    const pack::PackFile pack = pack::open_file(to_path(job.output));
    std::vector<Path> folders{to_path(make_options(job.assignments).texture_dir),
                              to_path(job.inputs[0].path).parent_path()};
    Diagnostics already_given(job.output);
    const PackImages images = load_images(pack, to_path(job.output), folders, already_given);
    for (Index index = 0; index < std::min<std::size_t>(pack.models.size(), job.inputs.size()); ++index) {
        const std::string& input = job.inputs[index].path;
        std::vector<Diagnostic> own = result.diagnostics;
        std::erase_if(own,
                      [&](const Diagnostic& diagnostic) { return job.inputs.size() > 1 && diagnostic.file != input; });
        const Image thumbnail = resample(draw_preview(pack, images, pack.models[index], {2 * thumbnail_side}),
                                         thumbnail_side, thumbnail_side, true);
        html += row(fmt::format("<img alt=\"\" src=\"data:image/png;base64,{}\">", to_base64(encode_png(thumbnail))),
                    input, result.outcome, model_numbers(pack, pack.models[index]), result, paragraphs(own, input));
    }
    return html;
}

} // namespace

std::string html_report(const Plan& plan, std::span<const JobResult> results) {
    std::vector<std::string> rows(results.size());
    parallel_tasks(results.size(), [&](Index job) { rows[job] = rows_of(plan.jobs[job], results[job]); });
    const auto count = [&](Outcome outcome) {
        return std::count_if(results.begin(), results.end(),
                             [&](const JobResult& result) { return result.outcome == outcome; });
    };
    return fmt::format("{}<p>{} built, {} up to date, {} failed.</p>{}\n{}{}{}", page_head, count(Outcome::built),
                       count(Outcome::up_to_date), count(Outcome::failed), paragraphs(plan.problems, ""), table_head,
                       join(rows, ""), page_foot);
}

} // namespace meshc
