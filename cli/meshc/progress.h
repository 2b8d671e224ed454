#pragma once

#include "lib/build/plan.h"

namespace meshc::cli {

/// What `meshc build` prints while it runs: a bar on a terminal, else a line for each pack.
class Progress {
public:
    explicit Progress(const Plan& plan);

    void add(const Job& job, const JobResult& result);
    /// One that belongs to no job.
    void add(const Diagnostic& diagnostic);
    void finish();

    bool has_failed() const { return has_failed_; }

private:
    void show(const Diagnostic& diagnostic);
    void draw_bar(const std::string& latest);
    void clear_bar();

    const Plan& plan_;
    unsigned bar_columns_; ///< 0 if there is no bar.
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::map<Outcome, std::size_t> counts_;
    std::size_t finished_ = 0;
    std::size_t warnings_ = 0;
    bool has_failed_ = false;
    Statistics statistics_;
};

} // namespace meshc::cli
