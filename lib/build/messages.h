// Jobs and results as bytes, for workers and the cache. Only the same build of meshc ever reads them back.
#pragma once

#include "lib/build/job.h"

#include <cstring>

namespace meshc {

/// Calls `each` with all the fields of a record, so that one list serves for both writing and reading.
template <class Record, class Each>
void with_fields(Record& r, const Each& each) {
    using Plain = std::remove_const_t<Record>;
    if constexpr (std::is_same_v<Plain, Assignment>)
        each(r.name, r.value);
    else if constexpr (std::is_same_v<Plain, Input>)
        each(r.path, r.name, r.assignments);
    else if constexpr (std::is_same_v<Plain, Job>)
        each(r.inputs, r.output, r.assignments, r.with_fingerprints);
    else if constexpr (std::is_same_v<Plain, Diagnostic>)
        each(r.severity, r.file, r.line, r.message, r.code, r.count);
    else if constexpr (std::is_same_v<Plain, Dependency>)
        each(r.question, r.path, r.answer);
    else if constexpr (std::is_same_v<Plain, StageTime>)
        each(r.stage, r.seconds);
    else if constexpr (std::is_same_v<Plain, Statistics>)
        each(r.source_points, r.source_faces, r.source_corners, r.times);
    else if constexpr (std::is_same_v<Plain, JobResult>)
        each(r.outcome, r.diagnostics, r.dependencies, r.outputs, r.statistics, r.totals);
    else
        each(r.first, r.second);
}

template <class T>
void put(std::string& message, const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
        message.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::is_same_v<T, std::string>) {
        put(message, count_of(value));
        message += value;
    } else if constexpr (requires { value.size(); }) {
        put(message, count_of(value));
        for (const auto& item : value)
            put(message, item);
    } else {
        with_fields(value, [&](const auto&... fields) { (put(message, fields), ...); });
    }
}

/// Takes what `put` added from the front of `message`. Throws std::out_of_range if too little is left.
template <class T>
void take(std::string_view& message, T& value) {
    const auto next = [&](std::size_t size) { return std::exchange(message, message.substr(size)).data(); };
    if constexpr (std::is_trivially_copyable_v<T>) {
        std::memcpy(&value, next(sizeof value), sizeof value);
    } else if constexpr (requires { value.size(); }) {
        Index count = 0;
        take(message, count);
        if constexpr (std::is_same_v<T, std::string>)
            value.assign(next(count), count);
        else
            for (value.clear(); value.size() < count;)
                take(message, value.emplace_back());
    } else {
        with_fields(value, [&](auto&... fields) { (take(message, fields), ...); });
    }
}

template <class T>
std::string to_message(const T& value) {
    std::string message;
    put(message, value);
    return message;
}

template <class T>
T from_message(std::string_view message) {
    T value{};
    take(message, value);
    return value;
}

} // namespace meshc
