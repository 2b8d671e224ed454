#include "lib/inspect/outline.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/packing/conventions.h"
#include "formats/packing/lookup.h"
#include "formats/packing/names.h"
#include "formats/packing/rest_tracks.h"
#include "formats/support/assert.h"
#include "formats/support/diagnostics.h"
#include "formats/support/system/files.h"
#include "formats/support/text.h"
#include "lib/inspect/labels.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

namespace meshc {
namespace {

Fact not_compared(Fact fact) {
    fact.compared = false;
    return fact;
}

/// Puts a number after each repeat of a name.
class RepeatCounter {
public:
    std::string distinct(const std::string& name) {
        const int use = ++uses_[name];
        return use > 1 ? fmt::format("{} #{}", name, use) : name;
    }

private:
    std::map<std::string, int> uses_;
};

/// The records' names in quotes, with a number after each repeat.
template <class Record>
std::vector<std::string> distinct_names(const pack::Pack& pack, const pack::Table<Record>& records) {
    RepeatCounter repeats;
    std::vector<std::string> names;
    for (const Record& record : records)
        names.push_back(repeats.distinct(quoted_name(pack.text(record.name))));
    return names;
}

/// A split material's copy is named by its blend class, so that it pairs with its like whatever other copies there are.
std::vector<std::string> distinct_material_titles(const pack::Pack& pack) {
    RepeatCounter repeats;
    std::vector<std::string> names;
    for (Index material = 0; material < pack.materials.size(); ++material) {
        const Index first = pack::split_from(pack, material);
        if (first == pack::none)
            names.push_back(repeats.distinct(quoted_name(pack.text(pack.materials[material].name))));
        else
            names.push_back(repeats.distinct(fmt::format("{} ({})", names[first], copy_label(pack, material))));
    }
    return names;
}

RankedNames with_ranks(std::vector<std::string> names) {
    Array<Index> sorted = numbers_below(names.size());
    std::sort(sorted.begin(), sorted.end(), [&](Index a, Index b) { return names[a] < names[b]; });
    std::vector<Index> ranks(names.size());
    for (Index rank = 0; rank < sorted.size(); ++rank)
        ranks[sorted[rank]] = rank;
    return {std::move(names), std::move(ranks)};
}

std::shared_ptr<const RigNames> rig_names_of(const pack::Pack& pack, const pack::Model& model) {
    auto names = std::make_shared<RigNames>();
    names->nodes = with_ranks(distinct_names(pack, pack.nodes[model.nodes]));
    names->morphs = with_ranks(distinct_names(pack, pack.morphs[model.morphs]));
    return names;
}

Fact texture_fact(const pack::Pack& pack, Index slot_index) {
    const pack::TextureSlot& slot = pack.slots[slot_index];
    const pack::Texture& texture = pack.textures[slot.texture];
    std::string text =
        fmt::format("{} {}, uv{}, {} {}", quoted_name(pack.text(texture.name)), pack::name_of(texture.storage),
                    slot.uv_set, pack::name_of(slot.wrap_u), pack::name_of(slot.wrap_v));
    if (pack::slot_filter(pack, slot_index) == pack::Filter::point)
        text += ", point filter";
    if (texture.storage != pack::TextureStorage::named)
        text += fmt::format(", {} {}x{}, {}", pack::name_of(texture.format), texture.width, texture.height,
                            counted(texture.mip_count, "mip"));
    if (texture.storage == pack::TextureStorage::embedded)
        text += fmt::format(", texels {:016x}", fingerprint(as_text({pack.bytes(texture), texture.size})));
    return {.name = fmt::format("{} texture", pack::name_of(slot.role)), .text = text};
}

/// The blend mode and the flags.
Fact drawing_fact(const pack::Material& material) {
    std::string text(pack::name_of(material.blend));
    if (material.blend == pack::Blend::masked)
        text += fmt::format(" at {}", material.alpha_reference);
    for (const std::string& flag : material_flag_names(material))
        text += ", " + flag;
    return {.name = "drawn", .text = text};
}

Subject outline_material(const pack::Pack& pack, Index index, const std::string& name) {
    const pack::Material& material = pack.materials[index];
    const pack::Lighting& lighting = material.lighting;
    Subject subject{.title = "material " + name};
    subject.facts.push_back(drawing_fact(material));
    if (const Index number = pack::source_number(pack, index); number != pack::none)
        subject.facts.push_back(not_compared({.name = "source material", .text = std::to_string(number)}));
    subject.facts.push_back(vector_fact("diffuse", lighting.diffuse));
    subject.facts.push_back(vector_fact("ambient", lighting.ambient));
    subject.facts.push_back(vector_fact("specular", lighting.specular));
    subject.facts.push_back(vector_fact("emissive", lighting.emissive));
    if (pack.find_slot(material, pack::TextureRole::emissive) != nullptr)
        subject.facts.push_back(vector_fact("emissive map factor", pack.emissive_map_factor(index)));
    subject.facts.push_back({.name = "power", .numbers = {lighting.power}});
    if ((material.flags & pack::Material::vertex_colors) != 0)
        subject.facts.push_back(vector_fact("tint", material.vertex_tint));
    for (Index slot = 0; slot < material.slots.count; ++slot)
        subject.facts.push_back(texture_fact(pack, material.slots.first + slot));
    return subject;
}

Fact layout_fact(const pack::Pack& pack, const pack::Declaration& declaration) {
    std::vector<std::string> streams(declaration.stream_count);
    for (const pack::Element& element : pack.elements[declaration.elements])
        streams[element.stream] +=
            fmt::format("{}:{}@{} ", pack::name_of(element), pack::name_of(element.type), element.offset);
    for (Index stream = 0; stream < streams.size(); ++stream)
        streams[stream] += fmt::format("({} bytes)", declaration.strides[stream]);
    return {.name = "layout", .text = join(streams, " | ")};
}

Fact storage_fact(const pack::Pack& pack, const pack::Part& first_draw, std::size_t draw_count) {
    const Index bits = index_bits(pack, first_draw);
    const std::string width = bits == 0 ? "no" : fmt::format("{}-bit", bits);
    const std::string text =
        fmt::format("{}, {} indices, {}", pack::name_of(first_draw.primitive), width, counted(draw_count, "draw"));
    return not_compared({.name = "stored", .text = text});
}

/// How many components of a key's value the property uses.
std::size_t key_width(pack::Property property) {
    switch (property) {
    case pack::Property::weight: return 1;
    case pack::Property::rotation: return 4;
    default: return 3;
    }
}

const char* part_noun(pack::Primitive primitive) {
    switch (pack::corners_read(primitive, 1)) {
    case 1: return "points";
    case 2: return "lines";
    default: return "part";
    }
}

class ModelOutliner {
public:
    ModelOutliner(const pack::Pack& pack, const pack::Model& model, const std::vector<std::string>& material_names,
                  float tolerance)
        : pack_(pack), model_(model), material_names_(material_names), tolerance_(tolerance),
          rig_names_(rig_names_of(pack, model)) {}

    Subject outline(const std::string& name) const {
        Subject subject{.title = "model " + name, .facts = model_facts()};
        for (Index node = 0; node < model_.nodes.count; ++node)
            subject.children.push_back(outline_node(node));
        for (Index level = 0; level < model_.levels.count; ++level)
            subject.children.push_back(outline_level(level, nullptr));

        const pack::Table<pack::Clip> clips = pack_.clips[model_.clips];
        const std::vector<std::string> clip_names = distinct_names(pack_, clips);
        for (Index clip = 0; clip < clips.size(); ++clip)
            subject.children.push_back(outline_clip(clips[clip], clip_names[clip]));

        const pack::Table<pack::Variant> variants = pack_.variants[model_.variants];
        const std::vector<std::string> variant_names = distinct_names(pack_, variants);
        for (Index variant = 0; variant < variants.size(); ++variant)
            subject.children.push_back(outline_variant(variants[variant], variant_names[variant]));
        return subject;
    }

private:
    using Draws = std::vector<const pack::Part*>;

    const std::string& node_name(Index node) const { return rig_names_->nodes.names[node]; }
    const std::string& morph_name(Index morph) const { return rig_names_->morphs.names[morph]; }

    std::vector<Fact> model_facts() const {
        std::vector<Fact> facts;
        facts.push_back(vector_fact("ambient", model_.ambient));
        facts.push_back(not_compared(vector_fact("min", model_.bounds.min)));
        facts.push_back(not_compared(vector_fact("max", model_.bounds.max)));

        const std::vector<std::string> conventions = model_flag_names(model_);
        if (!conventions.empty())
            facts.push_back({.name = "conventions", .text = join(conventions, ", ")});

        const pack::Table<pack::Morph> morphs = pack_.morphs[model_.morphs];
        for (Index morph = 0; morph < morphs.size(); ++morph) {
            const std::string name = fmt::format("morph{} {}", rig_names_->morphs.ranks[morph], morph_name(morph));
            facts.push_back({.name = name, .numbers = {morphs[morph].rest_weight}});
        }
        return facts;
    }

    Subject outline_node(Index index) const {
        const pack::Node& node = pack_.nodes[model_.nodes][index];
        Subject subject{.title = "node " + node_name(index)};
        subject.facts.push_back(matrix_fact("local", pack::to_matrix(pack::node_transform(model_, node.local))));
        if (node.parent != pack::none)
            subject.facts.push_back({.name = "parent", .text = node_name(node.parent)});
        return subject;
    }

    /// Draws with the same title make one part.
    std::string part_title(const pack::Part& draw) const {
        std::string title = part_noun(draw.primitive);
        if (draw.node != pack::none)
            title += ' ' + node_name(draw.node);
        return title + " with material " + material_names_[draw.material];
    }

    Subject outline_level(Index index, const pack::Variant* variant) const {
        const pack::Level& level = pack_.levels[model_.levels][index];
        std::map<std::string, Draws> draws_by_title;
        for (const pack::Part& draw : pack_.parts[level.parts])
            draws_by_title[part_title(draw)].push_back(&draw);

        Subject subject{.title = fmt::format("level {}", index)};
        subject.facts.push_back({.name = "error", .numbers = {level.error}});
        const float visible_error = pack_.visible_error(model_, index);
        if (visible_error != level.error) {
            const bool is_default = std::abs(visible_error - level.error) <= tolerance_;
            subject.facts.push_back({.name = "visible error", .numbers = {visible_error}, .is_default = is_default});
        }
        for (const auto& [title, draws] : draws_by_title)
            subject.children.push_back(outline_part(title, draws, variant));
        return subject;
    }

    Subject outline_part(const std::string& title, const Draws& draws, const pack::Variant* variant) const {
        MESHC_ASSERT(!draws.empty());
        const pack::Part& first_draw = *draws.front();
        Subject subject{.title = title};
        subject.facts.push_back(layout_fact(pack_, pack_.declarations[first_draw.declaration]));
        subject.facts.push_back(storage_fact(pack_, first_draw, draws.size()));
        // The subject outlives this object, so nothing is captured through `this`.
        subject.decode = [&pack = pack_, &model = model_, draws, variant, names = rig_names_] {
            return decode_draws(pack, model, draws, variant, *names);
        };
        return subject;
    }

    Subject outline_variant(const pack::Variant& variant, const std::string& name) const {
        Subject subject{.title = "variant " + name};
        subject.children.push_back(outline_level(0, &variant));
        return subject;
    }

    /// The numbers are each key's time, then its value in left-handed space.
    Fact track_fact(const pack::Track& track) const {
        const bool targets_morph = track.property == pack::Property::weight;
        const std::string& target = targets_morph ? morph_name(track.target) : node_name(track.target);
        Fact fact{.name = fmt::format("{} {}", target, pack::name_of(track.property))};
        for (const pack::Key& key : pack_.keys[track.keys]) {
            pack::Float4 value = key.value;
            if ((model_.flags & pack::Model::right_handed) != 0)
                value = pack::flip_handedness(track.property, value);
            fact.numbers.push_back(key.time);
            append(fact.numbers, std::span(value).first(key_width(track.property)));
        }
        return fact;
    }

    Subject outline_clip(const pack::Clip& clip, const std::string& name) const {
        Subject subject{.title = "clip " + name};
        subject.facts.push_back({.name = "duration", .numbers = {clip.duration}});
        const pack::Table<pack::Track> tracks = pack_.tracks[clip.tracks];
        const std::vector<bool> is_at_rest = pack::find_rest_tracks(pack_, model_, clip, tolerance_);
        for (Index track = 0; track < tracks.size(); ++track) {
            subject.facts.push_back(track_fact(tracks[track]));
            subject.facts.back().is_default = is_at_rest[track];
        }
        return subject;
    }

    const pack::Pack& pack_;
    const pack::Model& model_;
    const std::vector<std::string>& material_names_;
    float tolerance_;
    std::shared_ptr<const RigNames> rig_names_;
};

} // namespace

std::vector<Subject> outline_of(const pack::Pack& pack, float tolerance) {
    const std::vector<std::string> material_names = distinct_material_titles(pack);
    const std::vector<std::string> model_names = distinct_names(pack, pack.models);

    std::vector<Subject> subjects;
    for (Index material = 0; material < pack.materials.size(); ++material)
        subjects.push_back(outline_material(pack, material, material_names[material]));
    for (Index model = 0; model < pack.models.size(); ++model) {
        const ModelOutliner outliner(pack, pack.models[model], material_names, tolerance);
        subjects.push_back(outliner.outline(model_names[model]));
    }
    return subjects;
}

} // namespace meshc
