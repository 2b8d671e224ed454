#include "formats/mqo/scanner.h"
#include "formats/support/diagnostics.h"
#include "formats/support/rounding.h"
#include "formats/support/system/parallel.h"
#include "formats/support/trigonometry.h"
#include "tests/unit/shapes.h"

#include <numbers>

namespace meshc::test {

TEST_CASE("trigonometry: it agrees with the C library, and is exact at right angles") {
    Random random(3);
    for (int round = 0; round < 5000; ++round) {
        const double degrees = random.between(-1000, 1000);
        const long double radians = degrees * std::numbers::pi_v<long double> / 180;
        const SineCosine result = sine_cosine_of_degrees(degrees);
        REQUIRE(std::abs(result.sine - std::sin(radians)) < 1e-15);
        REQUIRE(std::abs(result.cosine - std::cos(radians)) < 1e-15);
        const double y = std::abs(result.sine);
        REQUIRE(std::abs(portable_atan2(y, result.cosine) - std::atan2(y, result.cosine)) < 1e-8);
    }
    CHECK(sine_cosine_of_degrees(180).sine == 0);
    CHECK(sine_cosine_of_degrees(-270).sine == 1);
    CHECK(sine_cosine_of_degrees(9e17).cosine == 1);
}

TEST_CASE("rounding: halves go away from zero, and nothing below a half does") {
    for (const double sign : {1.0, -1.0}) {
        for (const double whole : {0.0, 1.0, 2.0, 1e15}) {
            const double half = whole + 0.5;
            CHECK(portable_round(sign * whole) == sign * whole);
            CHECK(portable_round(sign * std::nextafter(half, 0.0)) == sign * whole);
            CHECK(portable_round(sign * half) == sign * (whole + 1));
        }
    }
}

TEST_CASE("scanner: numbers are those of strtod") {
    Random random(2);
    for (int round = 0; round < 5000; ++round) {
        const double value = random.between(-1, 1) * std::pow(10.0, random.between(-8, 12));
        const std::string text = round % 4 == 0 ? fmt::format("{:.{}e}", value, random.below(12))
                                                : fmt::format("{:.{}f}", value, random.below(14));
        REQUIRE(mqo::Scanner(text).number() == static_cast<float>(std::strtod(text.c_str(), nullptr)));
    }
}

TEST_CASE("scanner: what is not a finite number is refused") {
    for (const char* text : {"nan", "-inf", "1.#INF", "-1.#IND00", "1e39", "1,5", "--1", "", "."})
        CHECK_THROWS_AS(mqo::Scanner(text).number(), Error);
}

TEST_CASE("parallel: nested loops visit each item once") {
    const ThreadBudget threads(4);
    std::vector<int> visits(5 * 3 * items_per_task);
    parallel_tasks(5, [&](Index task) {
        parallel_for(3 * items_per_task, [&](Index item) { ++visits[task * 3 * items_per_task + item]; });
    });
    CHECK(visits == std::vector<int>(visits.size(), 1));
}

TEST_CASE("parallel: the failure of the lowest task is the one passed on") {
    const ThreadBudget threads(4);
    const auto fail_from_seven = [](Index task) {
        if (task >= 7)
            throw std::runtime_error(std::to_string(task));
    };
    for (int round = 0; round < 50; ++round)
        CHECK_THROWS_WITH(parallel_tasks(40, fail_from_seven), "7");
}

TEST_CASE("text: a name cannot steer a terminal") {
    CHECK(printable("a\x1B[2J\n\xC2\x9B\xFFソ") == R"(a\x1B[2J\x0A\xC2\x9B\xFFソ)");
    CHECK(to_valid_utf8("ソ\xED\xA0") == "ソ\uFFFD\uFFFD");
}

TEST_CASE("diagnostics: repeats are counted") {
    Diagnostics diagnostics("a.mqo");
    for (int repeat = 0; repeat < 3; ++repeat)
        diagnostics.warn("odd", "it is odd", 4);
    REQUIRE(diagnostics.all().size() == 1);
    CHECK(to_line(diagnostics.all()[0]) == "a.mqo:4: warning: it is odd (and 2 more) [odd]");
}

} // namespace meshc::test
