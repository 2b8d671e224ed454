// Measures what no peer's command line shows. Each verb prints one figure.
#include "formats/packing/compress.h"
#include "formats/packing/decode.h"
#include "formats/packing/pack_file.h"
#include "formats/support/system/files.h"
#include "formats/unpack/unpack.h"

#include <assimp/Importer.hpp>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <fmt/format.h>
#include <meshoptimizer.h>
#include <zstd.h>

#include <charconv>
#include <chrono>
#include <map>

namespace meshc {
namespace {

template <class Work>
double milliseconds_of(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// Reads a model and runs some of Assimp's steps on it. Gives the time of the last.
double run_assimp(const char* file, std::initializer_list<unsigned> steps) {
    Assimp::Importer importer;
    importer.SetPropertyFloat(AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, 59.5F);
    double time = milliseconds_of([&] { importer.ReadFile(file, 0); });
    for (const unsigned step : steps)
        time = milliseconds_of([&] { importer.ApplyPostProcessing(step); });
    if (importer.GetScene() == nullptr)
        throw std::runtime_error(importer.GetErrorString());
    return time;
}

/// For each triangle of a pack of triangle lists, with a cache of 16: as they are, or after meshoptimizer has
/// ordered each whole part.
double cache_misses(const char* file, bool reorder) {
    const auto pack = pack::open_file(to_path(file));
    double misses = 0, triangles = 0;
    for (const pack::Part& part : pack.parts) {
        if (pack.materials[part.material].blend == pack::Blend::blended) // It keeps the artist's order.
            continue;
        Array<Index> indices = pack::stored_indices(pack, part);
        const Index vertices = part.min_index + part.vertex_span;
        if (reorder)
            meshopt_optimizeVertexCache(indices.data(), indices.data(), indices.size(), vertices);
        misses += meshopt_analyzeVertexCache(indices.data(), indices.size(), vertices, 16, 0, 0).vertices_transformed;
        triangles += part.primitive_count;
    }
    return misses / triangles;
}

/// What parsing costs with the standard library: `std::from_chars` on each number of a text, and nothing else.
double convert_numbers(const char* file) {
    const FileContents contents = map_file(to_path(file));
    const char* const end = contents.bytes.data() + contents.bytes.size();
    return milliseconds_of([&] {
        float number = 0;
        for (const char* at = contents.bytes.data(); at != end;)
            at = *at >= '0' && *at <= '9' ? std::from_chars(at, end, number).ptr : at + 1;
    });
}

/// The least that ordering costs: meshoptimizer's FIFO ordering alone, on the parts of a pack.
double order_parts(const char* file) {
    const auto pack = pack::open_file(to_path(file));
    double time = 0;
    for (const pack::Part& part : pack.parts) {
        Array<Index> indices = pack::stored_indices(pack, part);
        time += milliseconds_of([&] {
            meshopt_optimizeVertexCacheFifo(indices.data(), indices.data(), indices.size(),
                                            part.min_index + part.vertex_span, 16);
        });
    }
    return time;
}

/// The time of `restore`, which must fill a buffer with `plain`. The buffer's pages are touched beforehand.
template <class Restore>
double time_to_restore(std::string_view plain, const Restore& restore) {
    Bytes restored(plain.size(), 0);
    const double time = milliseconds_of([&] { restore(restored); });
    if (as_text(restored) != plain)
        throw std::runtime_error("the pack did not come back as it was");
    return time;
}

/// Compresses a plain pack, and times `pack::unpack`, with all its checks.
double unpack_pack(const char* file) {
    const auto pack = pack::open_file(to_path(file));
    const std::string_view plain = pack.contents.bytes;
    const Bytes small = pack::compress({reinterpret_cast<const unsigned char*>(plain.data()), plain.size()}, pack);
    return time_to_restore(plain,
                           [&](Bytes& out) { (void)pack::unpack(small.data(), small.size(), out.data(), out.size()); });
}

/// The same with zstd alone, on the whole plain pack and at the same level.
double decompress_with_zstd(const char* file) {
    const FileContents contents = map_file(to_path(file));
    const std::string_view plain = contents.bytes;
    Bytes frame(ZSTD_compressBound(plain.size()));
    frame.resize(ZSTD_compress(frame.data(), frame.size(), plain.data(), plain.size(), pack::zstd_level));
    return time_to_restore(plain,
                           [&](Bytes& out) { ZSTD_decompress(out.data(), out.size(), frame.data(), frame.size()); });
}

using File = const char*;
constexpr unsigned triangulate = aiProcess_Triangulate, smooth = aiProcess_GenSmoothNormals,
                   join = aiProcess_JoinIdenticalVertices;

double measure(const std::string& verb, File model) {
    const std::map<std::string, double (*)(File)> verbs = {
        {"assimp-read", [](File file) { return run_assimp(file, {}); }},
        {"assimp-smooth",
         [](File file) {
             return run_assimp(file, {triangulate, smooth});
         }},
        {"assimp-steps", [](File file) { return run_assimp(file, {triangulate | smooth | join}); }},
        {"numbers", convert_numbers},
        {"meshoptimizer-order", order_parts},
        {"open", [](File file) { return milliseconds_of([&] { pack::open_file(to_path(file)); }); }},
        {"misses", [](File file) { return cache_misses(file, false); }},
        {"meshoptimizer-misses", [](File file) { return cache_misses(file, true); }},
        {"unpack", unpack_pack},
        {"zstd", decompress_with_zstd}};
    return verbs.at(verb)(model);
}

} // namespace
} // namespace meshc

int main(int argc, char** argv) {
    try {
        if (argc != 3)
            throw std::invalid_argument("usage: meshc_probe VERB FILE");
        fmt::print("{}\n", meshc::measure(argv[1], argv[2]));
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
