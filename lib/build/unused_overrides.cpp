#include "lib/build/unused_overrides.h"

#include "lib/compile/animation/clip_edits.h"

namespace meshc {

void remove_unused_override_notes(const Plan& plan, JobResult& result) {
    if (!plan.is_batch)
        return;
    std::erase_if(result.diagnostics, [](const Diagnostic& note) {
        return note.code == unused_override_code || note.code == no_clips_to_edit_code;
    });
}

std::optional<std::string> describe_unused_overrides(const Plan& plan, std::span<const JobResult> results) {
    if (!plan.is_batch)
        return std::nullopt;
    std::set<std::string> names;
    for (const JobResult& result : results) {
        if (result.outcome == Outcome::failed)
            return std::nullopt;
        names.insert(result.statistics.material_names.begin(), result.statistics.material_names.end());
    }
    std::set<std::string> patterns;
    for (const Job& job : plan.jobs)
        for (const Input& input : job.inputs)
            for (const MaterialOverride& entry : input.settings.material_overrides)
                patterns.insert(entry.match.begin(), entry.match.end());
    const MaterialOverride all{.match = {patterns.begin(), patterns.end()}};
    return describe_unmatched({&all, 1}, std::vector(names.begin(), names.end()));
}

} // namespace meshc
