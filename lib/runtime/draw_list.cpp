#include "lib/runtime/draw_list.h"

#include "lib/runtime/frustum.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

namespace meshc::runtime {
namespace {

/// Opaque and masked parts have the numbers of their blend classes.
constexpr auto see_through_pass = static_cast<std::uint32_t>(pack::Blend::blended);

template <class Value>
pack::Range append_to_pool(const std::vector<Value>& values, std::vector<Value>& pool) {
    const pack::Range range{static_cast<std::uint32_t>(pool.size()), static_cast<std::uint32_t>(values.size())};
    pool.insert(pool.end(), values.begin(), values.end());
    return range;
}

template <class Value>
void copy_from_pool(const std::vector<Value>& pool, pack::Range range, std::vector<Value>& values) {
    values.assign(pool.data() + range.first, pool.data() + range.first + range.count);
}

Instance without_lists(const Instance& instance) {
    // A structured binding must name every field, so none can be forgotten.
    const auto& [model, world, level, blend, always_fade, variant, pose, only_part, tint, flat, cull, overrides,
                 subset] = instance;
    return {model, world, level, blend, always_fade, variant, {}, only_part, tint, flat, cull, {}, subset};
}

std::size_t max_parts_shown(const pack::Pack& records, const Instance& instance) {
    std::size_t count = 0;
    for (const pack::Level& level : records.levels[records.models[instance.model].levels])
        count = (std::max)(count, std::size_t{level.parts.count});
    const bool may_cross_fade = instance.always_fade || instance.blend != 0;
    return may_cross_fade ? 2 * count : count;
}

/// How far a geomorph can take the instance's vertices outside their parts' bounds. Both levels lie within the next
/// one's error of the finest.
float geomorph_margin(const pack::Pack& records, const Instance& instance) {
    if (detail::level_blend(records, instance) == 0)
        return 0;
    return 2 * records.levels[records.models[instance.model].levels][instance.level + 1].error;
}

/// Where a posed part lies.
struct PartPlace {
    detail::PlaneSet excluding_planes = detail::all_planes;
    pack::Float3 center{}; ///< In model space.
};

/// A part's bounds are in model space, at rest.
PartPlace place_of_rigid_part(const PartDraw& draw, const pack::Pose& pose, float margin, const D3DMATRIX& to_clip) {
    pack::Part in_model_space = draw.part;
    in_model_space.matrix = pack::none;
    const pack::Matrix motion = pack::part_matrix(draw.loaded.records, draw.model, in_model_space, pose);
    return {detail::planes_that_exclude(draw.part.bounds, margin, multiply(to_d3d(motion), to_clip)),
            pack::transform_point(motion, draw.part.bounds.center)};
}

/// A skinned vertex lies between the places where its joints would take it alone. So a plane that excludes the part's
/// box under every joint excludes the part.
PartPlace place_of_skinned_part(const PartDraw& draw, const pack::Pose& pose, float margin, const D3DMATRIX& to_clip) {
    PartPlace place;
    if (draw.part.matrix != pack::none)
        place.excluding_planes = 0; // Its bounds are not those of its stored vertices.
    const pack::Table<pack::Joint> joints = draw.loaded.records.joints[draw.part.joints];
    for (const pack::Joint& joint : joints) {
        const pack::Matrix skin = pack::skin_matrix(joint, pose);
        if (place.excluding_planes != 0)
            place.excluding_planes &=
                detail::planes_that_exclude(draw.part.bounds, margin, multiply(to_d3d(skin), to_clip));
        const pack::Float3 center = pack::transform_point(skin, draw.part.bounds.center);
        for (std::size_t axis = 0; axis < center.size(); ++axis)
            place.center[axis] += center[axis] / static_cast<float>(joints.size());
    }
    return place;
}

/// How far ahead of the camera a point of the model is.
float depth_of(const pack::Float3& point, const D3DMATRIX& world, const Scene& scene) {
    const pack::Matrix to_view = detail::affine_near(multiply(world, scene.view), point);
    const float z = pack::transform_point(to_view, point)[2];
    if (std::isnan(z))
        return 0;
    return detail::forward_sign(scene.projection) * z;
}

} // namespace

void DrawList::add(const DevicePack& loaded, const Instance& instance) {
    add_entry(loaded, instance, {}, nullptr, Skinning::shader, detail::check_instance(loaded.records, instance));
}

void DrawList::add_entry(const DevicePack& loaded, const Instance& instance, const std::vector<float>& morph_weights,
                         const CharacterSteps* character, Skinning skinning, Status checked) {
    if (!checked.ok()) {
        if (first_error_.ok())
            first_error_ = std::move(checked);
        return;
    }
    const pack::Range pose = append_to_pool(instance.pose, poses_);
    const pack::Range overrides = append_to_pool(instance.overrides, overrides_);
    const pack::Range weights = append_to_pool(morph_weights, morph_weights_);
    entries_.push_back({&loaded, without_lists(instance), pose, overrides, weights, character, skinning, 0});
    max_items_ += max_parts_shown(loaded.records, instance);
}

void DrawList::clear() {
    entries_.clear();
    poses_.clear();
    overrides_.clear();
    morph_weights_.clear();
    items_.clear();
    keys_.clear();
    max_items_ = 0;
    first_error_ = {};
}

Status DrawList::submit(Renderer& renderer, const Scene& scene) {
    renderer.begin(scene);
    D3DVIEWPORT9 viewport{};
    renderer.states().device.GetViewport(&viewport);
    const D3DMATRIX view_projection = multiply(scene.view, scene.projection);

    // Room for every part, so that turning the camera allocates nothing.
    if (items_.capacity() < max_items_) {
        const std::size_t capacity = (std::max)(max_items_, 2 * items_.capacity());
        items_.reserve(capacity);
        keys_.reserve(capacity);
        batch_.reserve(capacity);
    }
    rank_packs();

    Status status = renderer.run([&](detail::PartRenderer& parts) {
        parts.reserve(entries_.size());
        for (std::uint32_t entry = 0; entry < entries_.size(); ++entry)
            add_visible_parts(parts, entry, view_projection, static_cast<float>(viewport.Height));
        sort_items();
        return draw_items(parts);
    });
    if (!first_error_.ok())
        status = std::move(first_error_);
    clear();
    return status;
}

// Sorting by the packs' addresses would make the picture depend on them, where two faces lie in one plane.
void DrawList::rank_packs() {
    entry_order_.resize(entries_.size());
    std::iota(entry_order_.begin(), entry_order_.end(), 0U);
    const auto key = [&](std::uint32_t entry) {
        return std::make_pair(reinterpret_cast<std::uintptr_t>(entries_[entry].loaded), entry);
    };
    std::sort(entry_order_.begin(), entry_order_.end(), [&](auto a, auto b) { return key(a) < key(b); });

    const Entry* previous = nullptr;
    for (const std::uint32_t index : entry_order_) {
        Entry& entry = entries_[index];
        const bool is_first_of_pack = previous == nullptr || previous->loaded != entry.loaded;
        entry.pack_rank = is_first_of_pack ? index : previous->pack_rank;
        previous = &entry;
    }
}

void DrawList::restore(const Entry& entry) {
    current_.instance = entry.instance; // Assigning an empty list keeps its memory.
    copy_from_pool(poses_, entry.pose, current_.instance.pose);
    copy_from_pool(overrides_, entry.overrides, current_.instance.overrides);
    copy_from_pool(morph_weights_, entry.morph_weights, current_.morph_weights);
}

void DrawList::add_visible_parts(detail::PartRenderer& renderer, std::uint32_t entry_index,
                                 const D3DMATRIX& view_projection, float viewport_height) {
    const Entry& entry = entries_[entry_index];
    const pack::Pack& records = entry.loaded->records;
    restore(entry);
    Instance& instance = current_.instance;

    // `only_part` counts within the level that the caller chose.
    if (tolerance > 0 && instance.only_part == pack::none) {
        choose_level(*entry.loaded, renderer.scene(), viewport_height, tolerance, instance, error_measure);
        if (!instance.always_fade && !detail::geomorphs(records, instance, renderer.has_shaders()))
            instance.blend = 0;
    }

    const D3DMATRIX to_clip = multiply(instance.world, view_projection);
    const float margin = geomorph_margin(records, instance);
    const bool is_at_rest = entry.character == nullptr && instance.pose.empty();
    if (is_at_rest && detail::planes_that_exclude(records.models[instance.model].bounds, margin, to_clip) != 0)
        return;

    const detail::Deformation deformation =
        entry.character != nullptr ? entry.character->deformation_of(records, current_, renderer.characters)
                                   : detail::Deformation{instance.pose, current_.morph_weights};
    const auto add_part = [&](const PartDraw& draw) {
        const bool is_skinned = entry.character != nullptr && draw.part.joints.count > 0;
        const bool is_morphed =
            entry.character != nullptr && detail::count_active_morphs(draw, deformation.morph_weights) > 0;
        const PartPlace place = is_skinned ? place_of_skinned_part(draw, deformation.pose, margin, to_clip)
                                           : place_of_rigid_part(draw, instance.pose, margin, to_clip);
        if (place.excluding_planes != 0 && !is_morphed) // A morph may reach anywhere.
            return Status();

        // Without shaders, only the CPU can decode some layouts.
        const bool may_need_cpu = entry.character != nullptr && !renderer.has_shaders();
        const Item item{draw, entry_index, is_skinned || is_morphed || may_need_cpu};
        add_item(item, instance.world, place.center, renderer.scene());
        return Status();
    };
    const std::size_t first_key = keys_.size();
    (void)detail::for_each_part(*entry.loaded, instance, renderer.has_shaders(), std::ref(add_part));
    keep_fading_model_together(first_key);
}

// Sorted by their own depths, the solid parts of a fading model could paint over its glass, which writes no depth.
void DrawList::keep_fading_model_together(std::size_t first_key) {
    const auto is_fading_solid = [this](const SortKey& key) {
        const PartDraw& draw = items_[key.item].draw;
        const bool is_blended = draw.loaded.records.materials[draw.part.material].blend == pack::Blend::blended;
        return key.pass == see_through_pass && !is_blended;
    };
    const auto first = keys_.begin() + static_cast<std::ptrdiff_t>(first_key);
    const auto fading = std::find_if(first, keys_.end(), is_fading_solid);
    if (fading == keys_.end())
        return;
    const float nearness = fading->nearness;
    for (auto key = first; key != keys_.end(); ++key) {
        if (key->pass == see_through_pass)
            key->nearness = nearness;
    }
}

void DrawList::add_item(const Item& item, const D3DMATRIX& world, const pack::Float3& center, const Scene& scene) {
    const PartDraw& draw = item.draw;
    const pack::Pack& records = draw.loaded.records;
    SortKey key{};
    key.item = static_cast<std::uint32_t>(items_.size());
    if (detail::is_see_through(draw)) {
        key.pass = see_through_pass;
        key.nearness = -depth_of(center, world, scene);
    } else {
        // A flat colour makes a blended material masked.
        const pack::Blend blend = (std::min)(records.materials[draw.part.material].blend, pack::Blend::masked);
        key.pass = static_cast<std::uint32_t>(blend);
        const Entry& entry = entries_[item.entry];
        key.state = {entry.pack_rank, draw.part.material, records.parts.index_of(draw.part), entry.instance.variant,
                     mirrors(draw.world) ? 1U : 0U};
    }
    items_.push_back(item);
    keys_.push_back(key);
}

void DrawList::sort_items() {
    const auto precedes = [this](const SortKey& a, const SortKey& b) {
        const auto first_fields = std::tie(a.pass, a.nearness, a.state);
        const auto second_fields = std::tie(b.pass, b.nearness, b.state);
        if (first_fields != second_fields)
            return first_fields < second_fields;
        if (a.pass != see_through_pass) {
            const int order = detail::compare_states(items_[a.item].draw.appearance, items_[b.item].draw.appearance);
            if (order != 0)
                return order < 0;
        }
        return a.item < b.item;
    };
    std::sort(keys_.begin(), keys_.end(), precedes);
}

Status DrawList::draw_items(detail::PartRenderer& renderer) {
    batch_.clear();
    for (const SortKey& key : keys_) {
        const Item& item = items_[key.item];
        if (!item.is_deformed) {
            batch_.push_back(&item.draw);
            continue;
        }
        Status status = renderer.draw_in_batches(batch_.data(), batch_.size());
        if (status.ok())
            status = draw_deformed(renderer, item);
        if (!status.ok())
            return status;
        batch_.clear();
    }
    return renderer.draw_in_batches(batch_.data(), batch_.size());
}

Status DrawList::draw_deformed(detail::PartRenderer& renderer, const Item& item) {
    const Entry& entry = entries_[item.entry];
    restore(entry);
    const detail::Deformation deformation =
        entry.character->deformation_of(entry.loaded->records, current_, renderer.characters);
    return entry.character->draw_part(renderer, item.draw, entry.instance.world, deformation, entry.skinning);
}

} // namespace meshc::runtime
