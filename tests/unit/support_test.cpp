#include "formats/mqo/scanner.h"
#include "formats/support/diagnostics.h"
#include "formats/support/find_all.h"
#include "formats/support/plain_numbers.h"
#include "formats/support/rounding.h"
#include "formats/support/system/parallel.h"
#include "formats/support/trigonometry.h"
#include "tests/unit/shapes.h"

#include <numbers>
#include <thread>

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

TEST_CASE("scanner: a number of any length is that of strtod, whether or not it is plain") {
    Random random(6);
    const auto digits = [&](Index count) {
        std::string text;
        for (Index digit = 0; digit < count; ++digit)
            text += static_cast<char>('0' + random.below(10));
        return text;
    };
    for (Index round = 0; round < 12 * 12 * 10; ++round) {
        const Index whole = 1 + round % 12;
        const Index decimals = round / 12 % 12;
        const std::string number =
            (random.below(2) == 0 ? "-" : "") + digits(whole) + (decimals > 0 ? "." : "") + digits(decimals);
        const std::string text = number + " /:)\xB5"[random.below(5)] + std::string(plain_number_room, '7');
        const double expected = std::strtod(number.c_str(), nullptr);
        const char* const number_end = text.data() + number.size();
        for (const char* const end : {number_end, text.data() + text.size()}) {
            const Scanned<double> scanned = scan_number(text.data(), end);
            REQUIRE((scanned.value == expected && scanned.end == number_end));
        }
        const bool is_plain = whole <= 9 && decimals <= 9 && whole + decimals <= 15;
        REQUIRE((scan_plain_number(text.data()).end == number_end) == is_plain);
    }
}

TEST_CASE("text: find_all finds each byte, with and without vector instructions") {
    Random random(7);
    for (Index size = 0; size < 200; ++size) { // They take only whole blocks of 64 bytes.
        std::string text;
        std::vector<std::size_t> expected, found;
        for (Index at = 0; at < size; ++at) {
            text += "\n\r\x8A"[random.below(3)];
            if (text.back() == '\n')
                expected.push_back(at);
        }
        find_all(text, '\n', [&](std::size_t at) { found.push_back(at); });
        REQUIRE(found == expected);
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

TEST_CASE("parallel: serial time has the work outside loops, and one task of each") {
    // A sleep takes at least as long as it is asked to, so these hold on any machine.
    constexpr double nap = 0.002;
    const auto sleep = [](Index /*task*/) { std::this_thread::sleep_for(std::chrono::milliseconds(2)); };
    const Stopwatch stopwatch;
    sleep(0);
    parallel_tasks(2, [&](Index /*task*/) { parallel_tasks(3, sleep); });
    const double serial = stopwatch.serial_seconds();
    CHECK(serial >= 2 * nap);
    CHECK(stopwatch.seconds() - serial >= 5 * nap);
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
