#include "cli/meshc/progress.h"

#include "cli/meshc/command.h"
#include "formats/support/system/console.h"
#include "formats/support/text.h"
#include "lib/inspect/table.h"

namespace meshc::cli {
namespace {

constexpr unsigned max_bar_width = 30;

std::string describe(const Job& job, const PackTotals& totals) {
    const std::string source = job.inputs.size() == 1 ? job.subject() : counted(job.inputs.size(), "model");
    return printable(fmt::format("{} -> {}: {}, {}, {}, {}", source, job.output, counted(totals.triangles, "triangle"),
                                 counted(totals.vertices, "vertex"), counted(totals.parts, "part"),
                                 format_size(totals.bytes)));
}

std::string describe(const std::vector<StageTime>& times) {
    std::vector<Row> rows{{"stage", "ms"}};
    for (const StageTime& time : times)
        rows.push_back({time.stage, fmt::format("{:.1f}", 1000 * time.seconds)});
    return format_table(rows, "<>");
}

} // namespace

Progress::Progress(const Plan& plan)
    : plan_(plan), bar_columns_(plan.is_batch && !plan.options.quiet ? os::terminal_columns() : 0) {
    for (const Diagnostic& problem : plan.problems)
        add(problem);
    draw_bar("");
}

void Progress::add(const Job& job, const JobResult& result) {
    ++finished_;
    ++counts_[result.outcome];
    statistics_.add(result.statistics);

    clear_bar();
    has_failed_ |= result.outcome == Outcome::failed;
    for (const Diagnostic& diagnostic : result.diagnostics)
        show(diagnostic);
    const bool prints_lines = !plan_.options.quiet && bar_columns_ == 0;
    if (result.outcome == Outcome::built && prints_lines) {
        const std::string counter = plan_.is_batch ? fmt::format("[{}/{}] ", finished_, plan_.jobs.size()) : "";
        print(counter + describe(job, result.totals) + "\n");
    }
    draw_bar(job.subject());
}

void Progress::add(const Diagnostic& diagnostic) {
    const Severity fatal = plan_.strict ? Severity::warning : Severity::error;
    has_failed_ |= diagnostic.severity >= fatal;
    clear_bar();
    show(diagnostic);
}

void Progress::show(const Diagnostic& diagnostic) {
    if (diagnostic.severity == Severity::warning)
        ++warnings_;
    if (!plan_.options.quiet || diagnostic.severity != Severity::note)
        report(diagnostic);
}

void Progress::finish() {
    clear_bar();
    if (plan_.options.timings)
        print(describe(statistics_.times));
    if (plan_.is_batch && !plan_.options.quiet)
        print(fmt::format("{} built, {} up to date, {} failed, {} in {:.2f} s\n", counts_[Outcome::built],
                          counts_[Outcome::up_to_date], counts_[Outcome::failed], counted(warnings_, "warning"),
                          std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count()));
}

void Progress::draw_bar(const std::string& latest) {
    if (bar_columns_ == 0 || plan_.jobs.empty())
        return;
    const std::size_t width = std::min(bar_columns_ / 3, max_bar_width);
    const std::size_t filled = width * finished_ / plan_.jobs.size();
    const std::string bar = fmt::format("[{}{}] {}/{} ", std::string(filled, '#'), std::string(width - filled, '-'),
                                        finished_, plan_.jobs.size());
    const std::string name = printable(latest); // No character is wider than its bytes, so the line cannot wrap.
    print(bar.size() + name.size() < bar_columns_ ? bar + name : bar);
}

void Progress::clear_bar() {
    if (bar_columns_ > 0)
        os::erase_line();
}

} // namespace meshc::cli
