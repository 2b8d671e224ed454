#include "lib/build/report.h"

#include "formats/image/resample.h"
#include "formats/packing/pack_file.h"
#include "formats/support/system/parallel.h"
#include "formats/support/text.h"
#include "lib/build/causes.h"
#include "lib/compile/read_model.h"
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
std::string escape_html(std::string_view name) {
    std::string text;
    for (const char byte : printable(name)) {
        switch (byte) {
        case '&': text += "&amp;"; break;
        case '<': text += "&lt;"; break;
        case '>': text += "&gt;"; break;
        default: text += byte;
        }
    }
    return text;
}

/// RFC 4648: each three bytes become four digits of six bits, and `=` stands for the digits that no byte reaches.
std::string to_base64(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    constexpr std::size_t bits_per_digit = 6;
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        std::array<unsigned char, 3> group{};
        const std::size_t byte_count = bytes.copy(reinterpret_cast<char*>(group.data()), group.size(), at);
        const auto bits = static_cast<unsigned>(group[0] << 16 | group[1] << 8 | group[2]);
        for (std::size_t digit = 0; digit < 4; ++digit) {
            const std::size_t value = (bits >> (bits_per_digit * (3 - digit))) % digits.size();
            text += digit <= byte_count ? digits[value] : '=';
        }
    }
    return text;
}

/// A message about `subject` itself does not repeat its name.
std::string paragraphs(const std::vector<Diagnostic>& diagnostics, const std::string& subject) {
    const std::string own_prefix = printable(subject) + ": ";
    std::string html;
    for (const Diagnostic& diagnostic : diagnostics) {
        std::string line = to_line(diagnostic);
        if (line.starts_with(own_prefix))
            line.erase(0, own_prefix.size());
        html += fmt::format("<p class=\"{}\">{}</p>", name_of(diagnostic.severity), escape_html(line));
    }
    return html;
}

std::string number_cell(std::uint64_t key, const std::string& text) {
    return fmt::format("<td class=\"number\" data-key=\"{}\">{}</td>", key, text);
}

std::string table_row(const std::string& picture, const std::string& name, const std::string& number_cells,
                      Outcome outcome, const std::vector<Diagnostic>& diagnostics) {
    return fmt::format("<tr><td>{0}</td><td>{1}</td><td class=\"{2}\">{2}</td>{3}<td data-key=\"{4}\">{5}</td></tr>\n",
                       picture, escape_html(name), name_of(outcome), number_cells, diagnostics.size(),
                       paragraphs(diagnostics, name));
}

std::string describe_level(const pack::Pack& pack, const pack::Model& model, Index index) {
    const pack::Level& level = pack.levels[model.levels][index];
    const float visible_error = pack.visible_error(model, index);
    std::string errors = fmt::format("&plusmn;{:.3g}", level.error);
    if (visible_error != level.error)
        errors += fmt::format(", visible &plusmn;{:.3g}", visible_error);
    return fmt::format("{} ({})", with_commas(level.triangle_count), errors);
}

std::string model_numbers(const pack::PackFile& pack, const pack::Model& model) {
    const pack::Level& full = pack.levels[model.levels.first];
    std::vector<std::string> levels;
    for (Index level = 1; level < model.levels.count; ++level)
        levels.push_back(describe_level(pack, model, level));
    std::string cells;
    for (const std::uint32_t count : {full.triangle_count, full.vertex_count, full.parts.count})
        cells += number_cell(count, with_commas(count));
    return cells + number_cell(levels.size(), join(levels, "<br>")) +
           number_cell(pack.size_on_disk(), format_size(pack.size_on_disk()));
}

std::string failed_row(const Job& job, const JobResult& result) {
    constexpr int number_columns = 5;
    std::string cells;
    for (int column = 0; column < number_columns; ++column)
        cells += number_cell(0, "");
    return table_row("", job.subject(), cells, result.outcome, result.diagnostics);
}

/// It is drawn at twice its size, for smooth edges.
std::string thumbnail(const pack::Pack& pack, const PackImages& images, const pack::Model& model) {
    const Image large = draw_preview(pack, images, model, {2 * thumbnail_side});
    const Image image = resample(large, thumbnail_side, thumbnail_side, TexelKind::color);
    return fmt::format("<img alt=\"\" src=\"data:image/png;base64,{}\">", to_base64(encode_png(image)));
}

/// The folders that the name of a texture outside the pack may count from.
std::vector<Path> image_folders(const Job& job) {
    const Input& input = job.inputs[0];
    const Path model_folder = to_path(input.path).parent_path();
    std::vector<Path> folders{to_path(job.texture_folder), model_folder};
    append(folders, input.settings.texture_paths);
    append(folders, folders_above(model_folder));
    if (const std::optional<Path>& tree = input.settings.texture_tree)
        folders.push_back(*tree);
    return folders;
}

std::string list_of_causes(const std::vector<Cause>& causes) {
    std::string items;
    for (const Cause& cause : causes)
        items += fmt::format("<li>{}: {}</li>", cause.code, describe_counts(cause));
    return items.empty() ? "" : "<ul>" + items + "</ul>";
}

/// One for each model.
std::string rows_of(const Job& job, const JobResult& result) {
    if (result.outcome == Outcome::failed)
        return failed_row(job, result);
    const pack::PackFile pack = pack::open_file(to_path(job.output));
    Diagnostics already_given(job.output);
    SourceFiles files;
    const PackImages images = load_images(pack, to_path(job.output), image_folders(job), files, already_given);

    std::string html;
    for (Index index = 0; index < std::min<std::size_t>(pack.models.size(), job.inputs.size()); ++index) {
        const pack::Model& model = pack.models[index];
        const std::string& input = job.inputs[index].path;
        const std::vector<Path> own_files = imported_files(to_path(input), job.inputs[index].settings);
        std::vector<Diagnostic> diagnostics = result.diagnostics;
        if (job.inputs.size() > 1)
            std::erase_if(diagnostics, [&](const Diagnostic& diagnostic) {
                return std::find(own_files.begin(), own_files.end(), to_path(diagnostic.file)) == own_files.end();
            });
        html +=
            table_row(thumbnail(pack, images, model), input, model_numbers(pack, model), result.outcome, diagnostics);
    }
    return html;
}

} // namespace

std::string html_report(const Plan& plan, std::span<const JobResult> results) {
    std::vector<std::string> rows(results.size());
    parallel_tasks(results.size(), [&](Index job) { rows[job] = rows_of(plan.jobs[job], results[job]); });
    std::string html(page_head);
    html += fmt::format("<p>{} built, {} up to date, {} failed.</p>", count_outcome(results, Outcome::built),
                        count_outcome(results, Outcome::up_to_date), count_outcome(results, Outcome::failed));
    html += list_of_causes(count_causes(plan, results).sorted());
    html += paragraphs(plan.problems, "") + "\n";
    html += table_head;
    html += join(rows, "");
    html += page_foot;
    return html;
}

} // namespace meshc
