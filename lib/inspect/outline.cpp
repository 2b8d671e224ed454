#include "lib/inspect/outline.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/packing/conventions.h"
#include "formats/packing/names.h"
#include "formats/packing/semantics.h"
#include "formats/support/diagnostics.h"
#include "formats/support/text.h"
#include "lib/inspect/info.h"

#include <set>

namespace meshc {
namespace {

std::string quoted(const char* name) {
    return '"' + printable(name) + '"';
}

Fact numbers(const char* name, std::span<const float> values, bool compared = true) {
    return {name, {}, {values.begin(), values.end()}, compared};
}

Fact numbers(const char* name, const pack::Matrix& matrix) {
    return numbers(name, std::span(matrix[0].data(), 12));
}

/// The records' names in quotes, with a number after each repeat.
template <class Record>
std::vector<std::string> distinct_names(const pack::Pack& pack, const pack::Table<Record>& records) {
    std::map<std::string, int> uses;
    std::vector<std::string> names;
    for (const Record& record : records) {
        const std::string name = quoted(pack.text(record.name));
        names.push_back(++uses[name] == 1 ? name : fmt::format("{} #{}", name, uses[name]));
    }
    return names;
}

/// Each name's place in alphabetical order: a number that does not depend on the order in a file.
std::vector<Index> ranks_of(const std::vector<std::string>& names) {
    Array<Index> sorted = numbers_below(names.size());
    std::sort(sorted.begin(), sorted.end(), [&](Index a, Index b) { return names[a] < names[b]; });
    std::vector<Index> ranks(names.size());
    for (Index rank = 0; rank < sorted.size(); ++rank)
        ranks[sorted[rank]] = rank;
    return ranks;
}

std::string describe_texture(const pack::Pack& pack, const pack::TextureSlot& slot) {
    const pack::Texture& texture = pack.textures[slot.texture];
    std::string text =
        fmt::format("{} {}, uv{}, {} {}", quoted(pack.text(texture.name)), pack::name_of(texture.storage), slot.uv_set,
                    pack::name_of(slot.wrap_u), pack::name_of(slot.wrap_v));
    if (texture.storage != pack::TextureStorage::named)
        text += fmt::format(", {} {}x{}, {}", pack::name_of(texture.format), texture.width, texture.height,
                            counted(texture.mip_count, "mip"));
    if (texture.storage == pack::TextureStorage::embedded)
        text += fmt::format(", texels {:016x}", fingerprint(as_text({pack.bytes(texture), texture.size})));
    return text;
}

Subject describe_material(const pack::Pack& pack, const pack::Material& material, const std::string& name) {
    std::vector<std::string> traits = material_flag_names(material);
    traits.emplace(traits.begin(), pack::name_of(material.blend));
    if (material.blend == pack::Blend::masked)
        traits[0] += fmt::format(" at {}", material.alpha_reference);
    const pack::Lighting& lighting = material.lighting;
    Subject subject{"material " + name,
                    {{"drawn", join(traits, ", ")},
                     numbers("diffuse", lighting.diffuse),
                     numbers("ambient", lighting.ambient),
                     numbers("specular", lighting.specular),
                     numbers("emissive", lighting.emissive),
                     {"power", {}, {lighting.power}}}};
    if ((material.flags & pack::Material::vertex_colors) != 0)
        subject.facts.push_back(numbers("tint", material.vertex_tint));
    for (const pack::TextureSlot& slot : pack.slots[material.slots])
        subject.facts.push_back({fmt::format("{} texture", pack::name_of(slot.role)), describe_texture(pack, slot)});
    return subject;
}

std::string describe_layout(const pack::Pack& pack, const pack::Declaration& declaration) {
    std::vector<std::string> streams(declaration.stream_count);
    for (const pack::Element& element : pack.elements[declaration.elements])
        streams[element.stream] +=
            fmt::format("{}:{}@{} ", pack::name_of(element), pack::name_of(element.type), element.offset);
    for (Index stream = 0; stream < streams.size(); ++stream)
        streams[stream] += fmt::format("({} bytes)", declaration.strides[stream]);
    return join(streams, " | ");
}

class ModelOutline {
public:
    ModelOutline(const pack::Pack& pack, const pack::Model& model, const std::vector<std::string>& materials)
        : pack_(pack), model_(model), materials_(materials), nodes_(distinct_names(pack, pack.nodes[model.nodes])),
          ranks_(std::make_shared<const Ranks>(
              Ranks{ranks_of(nodes_), ranks_of(distinct_names(pack, pack.morphs[model.morphs]))})) {}

    Subject describe(const std::string& name) const {
        Subject subject{"model " + name,
                        {numbers("ambient", model_.ambient), numbers("min", model_.bounds.min, false),
                         numbers("max", model_.bounds.max, false)}};
        if (const std::vector<std::string> conventions = model_flag_names(model_); !conventions.empty())
            subject.facts.push_back({"conventions", join(conventions, ", ")});
        for (Index node = 0; node < nodes_.size(); ++node)
            subject.children.push_back(describe_node(node));
        for (Index level = 0; level < model_.levels.count; ++level)
            subject.children.push_back(describe_level(level, nullptr));
        const std::vector<std::string> morphs = distinct_names(pack_, pack_.morphs[model_.morphs]),
                                       clips = distinct_names(pack_, pack_.clips[model_.clips]);
        for (Index morph = 0; morph < morphs.size(); ++morph)
            subject.facts.push_back({fmt::format("morph{} {}", ranks_->morphs[morph], morphs[morph]),
                                     {},
                                     {pack_.morphs[model_.morphs][morph].rest_weight}});
        for (Index clip = 0; clip < clips.size(); ++clip)
            subject.children.push_back(describe_clip(pack_.clips[model_.clips][clip], clips[clip], morphs));
        const std::vector<std::string> variants = distinct_names(pack_, pack_.variants[model_.variants]);
        for (Index variant = 0; variant < variants.size(); ++variant)
            subject.children.push_back(
                {"variant " + variants[variant], {}, {describe_level(0, &pack_.variants[model_.variants][variant])}});
        return subject;
    }

private:
    using Draws = std::vector<const pack::Part*>;
    struct Ranks {
        std::vector<Index> nodes;
        std::vector<Index> morphs;
    };

    Subject describe_node(Index index) const {
        const pack::Node& node = pack_.nodes[model_.nodes][index];
        Subject subject{"node " + nodes_[index],
                        {numbers("local", pack::to_matrix(pack::node_transform(model_, node.local)))}};
        if (node.parent != pack::none)
            subject.facts.push_back({"parent", nodes_[node.parent]});
        return subject;
    }

    Subject describe_level(Index index, const pack::Variant* variant) const {
        const pack::Level& level = pack_.levels[model_.levels][index];
        std::map<std::string, Draws> parts;
        for (const pack::Part& part : pack_.parts[level.parts]) {
            const std::uint64_t corners = pack::corners_read(part.primitive, 1);
            parts[fmt::format("{}{} with material {}",
                              corners == 3   ? "part"
                              : corners == 2 ? "lines"
                                             : "points",
                              part.node == pack::none ? "" : " " + nodes_[part.node], materials_[part.material])]
                .push_back(&part);
        }
        Subject subject{fmt::format("level {}", index), {{"error", {}, {level.error}}}};
        for (const auto& [title, draws] : parts)
            subject.children.push_back(describe_part(title, draws, variant));
        return subject;
    }

    Subject describe_part(const std::string& title, const Draws& draws, const pack::Variant* variant) const {
        const pack::Part& first = *draws[0];
        const std::string indices = first.index_buffer == pack::none
                                        ? "no"
                                        : fmt::format("{}-bit", 8 * pack_.index_buffers[first.index_buffer].index_size);
        const auto decode = [&pack = pack_, &model = model_, draws, variant, ranks = ranks_] {
            pack::DecodedPart all;
            for (const pack::Part* draw : draws) {
                pack::DecodedPart more = pack::decode_in_model_space(pack, model, *draw, variant);
                for (Channel& channel : more.vertices.channels) {
                    if (is_of_morphs(channel.kind))
                        channel.set = ranks->morphs[channel.set];
                    if (channel.kind == ChannelKind::joints && draw->joints.count > 0) {
                        for (float& joint : channel.values) // As nodes, they mean the same however the part was split.
                            joint = static_cast<float>(ranks->nodes[pack.joints[static_cast<Index>(joint)].node]);
                    }
                }
                all.corners_per_primitive = more.corners_per_primitive;
                for (const Index index : more.indices)
                    all.indices.push_back(all.vertices.size() + index);
                append_vertices(all.vertices, more.vertices);
            }
            return all;
        };
        Subject subject{
            title,
            {{"layout", describe_layout(pack_, pack_.declarations[first.declaration])},
             {"stored",
              fmt::format("{}, {} indices, {}", pack::name_of(first.primitive), indices, counted(draws.size(), "draw")),
              {},
              false}},
            {},
            decode};
        std::map<Index, pack::Matrix> binds;
        for (const pack::Part* draw : draws)
            for (const pack::Joint& joint : pack_.joints[draw->joints])
                binds.emplace(joint.node, pack::to_matrix(pack::node_transform(model_, joint.inverse_bind)));
        for (const auto& [node, matrix] : binds)
            subject.facts.push_back(
                numbers(fmt::format("joint {} {}", ranks_->nodes[node], nodes_[node]).c_str(), matrix));
        return subject;
    }

    Subject describe_clip(const pack::Clip& clip, const std::string& name,
                          const std::vector<std::string>& morphs) const {
        Subject subject{"clip " + name, {{"duration", {}, {clip.duration}}}};
        for (const pack::Track& track : pack_.tracks[clip.tracks]) {
            const bool is_weight = track.property == pack::Property::weight;
            Fact& fact = subject.facts.emplace_back(
                Fact{fmt::format("{} {}", (is_weight ? morphs : nodes_)[track.target], pack::name_of(track.property))});
            for (const pack::Key& key : pack_.keys[track.keys]) {
                const pack::Float4 value = (model_.flags & pack::Model::right_handed) != 0
                                               ? pack::in_other_hand(track.property, key.value)
                                               : key.value;
                fact.numbers.push_back(key.time);
                append(fact.numbers, std::span(value).first(is_weight                                    ? 1
                                                            : track.property == pack::Property::rotation ? 4
                                                                                                         : 3));
            }
        }
        return subject;
    }

    const pack::Pack& pack_;
    const pack::Model& model_;
    const std::vector<std::string>& materials_;
    std::vector<std::string> nodes_;
    std::shared_ptr<const Ranks> ranks_;
};

} // namespace

std::vector<Subject> outline_of(const pack::Pack& pack) {
    const std::vector<std::string> materials = distinct_names(pack, pack.materials),
                                   models = distinct_names(pack, pack.models);
    std::vector<Subject> subjects;
    for (Index index = 0; index < materials.size(); ++index)
        subjects.push_back(describe_material(pack, pack.materials[index], materials[index]));
    for (Index index = 0; index < models.size(); ++index)
        subjects.push_back(ModelOutline(pack, pack.models[index], materials).describe(models[index]));
    return subjects;
}

std::string name_of(const Channel& channel) {
    if (is_of_morphs(channel.kind))
        return fmt::format("morph{} {}", channel.set,
                           channel.kind == ChannelKind::morph_position ? "position" : "normal");
    return pack::name_of(pack::semantic_of(channel.kind), channel.set);
}

} // namespace meshc
