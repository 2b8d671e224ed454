#include "lib/runtime/subsets.h"

#include "formats/pack/attribute_reader.h"
#include "lib/runtime/fixed_function.h"
#include "lib/runtime/geometry.h"
#include "lib/runtime/matrix.h"

#include <algorithm>
#include <cmath>
#include <string>

namespace meshc::runtime {
namespace {

/// Whether states that were written for a D3DX mesh find the part's attributes where they expect them.
bool has_plain_layout(const pack::Pack& records, const pack::Model& model, const pack::Part& part) {
    using detail::is_plain_input;
    using pack::Semantic;
    using pack::Usage;
    using Type = pack::ElementType;
    const pack::AttributeReader position(records, model, part, Semantic::position);
    const pack::AttributeReader normal(records, model, part, Semantic::normal);
    const pack::AttributeReader color(records, model, part, Semantic::color);
    const pack::AttributeReader uv(records, model, part, Semantic::uv);
    const bool has_plain_uvs = is_plain_input(uv, Usage::texcoord, Type::float2) ||
                               is_plain_input(uv, Usage::texcoord, Type::float3) ||
                               is_plain_input(uv, Usage::texcoord, Type::float4);
    return is_plain_input(position, Usage::position, Type::float3) &&
           is_plain_input(normal, Usage::normal, Type::float3) && is_plain_input(color, Usage::color, Type::d3dcolor) &&
           has_plain_uvs;
}

/// A pure device answers this too.
bool has_vertex_shader_bound(IDirect3DDevice9& device) {
    ComPtr<IDirect3DVertexShader9> shader;
    device.GetVertexShader(Receive(shader));
    return shader != nullptr;
}

/// Whether the transform scales or shears, and so changes the length of normals.
bool changes_lengths(const pack::Matrix& matrix) {
    constexpr float tolerance = 1e-3F;
    for (std::size_t row = 0; row < 3; ++row) {
        for (std::size_t other = row; other < 3; ++other) {
            const pack::Float3& a = matrix[row];
            const pack::Float3& b = matrix[other];
            const float dot = a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
            const float dot_if_rigid = row == other ? 1.0F : 0.0F;
            if (std::abs(dot - dot_if_rigid) > tolerance)
                return true;
        }
    }
    return false;
}

/// The game's values of the states that placing a shared mesh changes.
class PlacementStates {
public:
    explicit PlacementStates(IDirect3DDevice9& device) : device_(device) {}

    /// Only the first call that succeeds does anything.
    HRESULT save() {
        if (is_saved_)
            return S_OK;
        HRESULT result = read();
        if (FAILED(result))
            result = capture();
        is_saved_ = SUCCEEDED(result);
        return result;
    }

    /// Puts `matrix` before the game's world transform. No matrix of a pack mirrors, so the cull mode still holds.
    void place(const pack::Matrix& matrix) {
        const D3DMATRIX part_to_model = to_d3d(matrix);
        device_.MultiplyTransform(D3DTS_WORLD, &part_to_model);
        if (changes_lengths(matrix))
            device_.SetRenderState(D3DRS_NORMALIZENORMALS, TRUE);
    }

    void restore() {
        if (block_ != nullptr)
            block_->Apply();
        else
            write();
    }

private:
    HRESULT read() {
        const HRESULT result = device_.GetTransform(D3DTS_WORLD, &world_);
        if (FAILED(result))
            return result;
        return device_.GetRenderState(D3DRS_NORMALIZENORMALS, &normalize_normals_);
    }

    void write() {
        device_.SetTransform(D3DTS_WORLD, &world_);
        device_.SetRenderState(D3DRS_NORMALIZENORMALS, normalize_normals_);
    }

    /// For a pure device, which refuses `read`. Recording chooses the block's states, and Capture gets their values.
    HRESULT capture() {
        HRESULT result = device_.BeginStateBlock();
        if (FAILED(result))
            return result;
        write();
        result = device_.EndStateBlock(Receive(block_));
        if (FAILED(result))
            return result;
        return block_->Capture();
    }

    IDirect3DDevice9& device_;
    bool is_saved_ = false;
    D3DMATRIX world_{};
    DWORD normalize_normals_ = FALSE;
    ComPtr<IDirect3DStateBlock9> block_;
};

/// Draws parts of one model under the game's states.
class SubsetDrawer {
public:
    SubsetDrawer(IDirect3DDevice9& device, const DevicePack& loaded, const pack::Model& model)
        : device_(device), loaded_(loaded), model_(model), geometry_(device), placement_(device) {}

    Status draw(const pack::Part& part) {
        const pack::Pack& records = loaded_.records;
        if (!has_plain_layout(records, model_, part) && !has_vertex_shader_bound(device_)) {
            return {D3DERR_INVALIDCALL, "fixed function cannot read the pack's vertex layout; rebuild it with "
                                        "--layout fixed, or draw it with Renderer and Instance::subset"};
        }
        const bool is_in_model_space = part.matrix == pack::none || records.matrices[part.matrix] == pack::identity;
        if (is_in_model_space)
            return bind_and_submit(part);
        return draw_placed(part, records.matrices[part.matrix]);
    }

private:
    Status bind_and_submit(const pack::Part& part) {
        bind_geometry(geometry_, loaded_, part);
        return status_of(submit(device_, part), "draw a part");
    }

    Status draw_placed(const pack::Part& part, const pack::Matrix& matrix) {
        if (has_vertex_shader_bound(device_)) {
            return {D3DERR_INVALIDCALL,
                    "the game's vertex shader cannot place a mesh that several nodes share; rebuild "
                    "the pack with --merge, or draw it with Renderer and Instance::subset"};
        }
        const HRESULT saved = placement_.save();
        if (FAILED(saved))
            return status_of(saved, "save the world transform");
        placement_.place(matrix);
        Status status = bind_and_submit(part);
        placement_.restore();
        return status;
    }

    IDirect3DDevice9& device_;
    const DevicePack& loaded_;
    const pack::Model& model_;
    DeviceStates geometry_;
    PlacementStates placement_;
};

/// Gives the range of the level's parts, or says which of the two numbers is out of range.
Status find_level_parts(const pack::Pack& records, std::uint32_t model, std::uint32_t level, pack::Range& parts) {
    if (model >= records.models.size())
        return {E_INVALIDARG, "there is no model " + std::to_string(model)};
    const pack::Table<pack::Level> levels = records.levels[records.models[model].levels];
    if (level >= levels.size())
        return {E_INVALIDARG, "there is no level " + std::to_string(level)};
    parts = levels[level].parts;
    return {};
}

} // namespace

Status draw_subset(IDirect3DDevice9& device, const DevicePack& loaded, std::uint32_t subset, std::uint32_t model,
                   std::uint32_t level) {
    const pack::Pack& records = loaded.records;
    pack::Range parts{};
    Status status = find_level_parts(records, model, level, parts);
    if (!status.ok())
        return status;

    SubsetDrawer drawer(device, loaded, records.models[model]);
    for (const pack::Part& part : records.parts[parts]) {
        if (records.subset_of(part.material) != subset)
            continue;
        status = drawer.draw(part);
        if (!status.ok())
            break;
    }
    return status;
}

SubsetTable::SubsetTable(const DevicePack& loaded) : loaded_(&loaded) {
    const pack::Pack& records = loaded.records;
    entries_.reserve(records.parts.size());
    for (std::uint32_t part = 0; part < records.parts.size(); ++part)
        entries_.emplace_back(records.subset_of(records.parts[part].material), part);
    std::sort(entries_.begin(), entries_.end());
}

Status SubsetTable::draw(IDirect3DDevice9& device, std::uint32_t subset, std::uint32_t model,
                         std::uint32_t level) const {
    const pack::Pack& records = loaded_->records;
    pack::Range parts{};
    Status status = find_level_parts(records, model, level, parts);
    if (!status.ok())
        return status;

    const auto first = std::lower_bound(entries_.begin(), entries_.end(), Entry{subset, parts.first});
    const auto last = std::lower_bound(first, entries_.end(), Entry{subset, parts.first + parts.count});
    SubsetDrawer drawer(device, *loaded_, records.models[model]);
    for (auto entry = first; entry != last; ++entry) {
        status = drawer.draw(records.parts[entry->second]);
        if (!status.ok())
            break;
    }
    return status;
}

} // namespace meshc::runtime
