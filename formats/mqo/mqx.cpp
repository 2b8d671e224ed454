// An .mqx file is XML with an element for each plug-in. Those of the bone and morph plug-ins hold a rig.
#include "formats/mqo/document.h"

#include "formats/scene/skin.h"

#include <pugixml.hpp>

#include <set>
#include <unordered_map>

namespace meshc::mqo {
namespace {

class MqxReader {
public:
    MqxReader(const std::string& name, const std::vector<ObjectPlace>& places, Document& document)
        : name_(name), places_(places), document_(document), scene_(document.scene), weights_(places.size()) {
        for (Index object = 0; object < places.size(); ++object) {
            objects_by_uid_.emplace(places[object].uid, object);
            objects_by_name_.emplace(scene_.nodes[object].name, object);
        }
    }

    [[noreturn]] void fail(const std::string& message) const {
        throw Error("bad-rig", fmt::format("in \"{}\", {}", name_, message));
    }

    void read_bones(pugi::xml_node plugin) {
        const pugi::xml_node set = plugin.child(plugin.child("BoneSet2").empty() ? "BoneSet" : "BoneSet2");
        for (const pugi::xml_node bone : set.children("Bone"))
            if (!bones_.try_emplace(bone.attribute("id").as_llong(), Bone{bone}).second)
                fail(fmt::format("two bones have the id {}", bone.attribute("id").value()));
        for (const pugi::xml_node bone : set.children("Bone"))
            read_weights(bone, add_with_ancestors(bone.attribute("id").as_llong()));
        bind_objects();
    }

    void read_morphs(pugi::xml_node plugin) {
        std::vector<Index> targets;
        for (const pugi::xml_node list : plugin.child("MorphSet").children("TargetList")) {
            const Index base = object_named(list.attribute("base").value());
            for (const pugi::xml_node target : list.children("Target"))
                if (const Index shape = object_named(target.attribute("name").value());
                    base != no_index && shape != no_index && shape != base)
                    add_morph(base, targets.emplace_back(shape));
        }
        for (const Index target : targets)
            scene_.nodes[target].objects.clear();
    }

private:
    struct Bone {
        pugi::xml_node element;
        Index joint = no_index;
        bool is_visited = false;
        Vec3d place{0};
    };

    struct Weight {
        pugi::xml_node bone;
        Index joint;
        std::int64_t point_uid;
        float share;
    };

    static std::string name_of(pugi::xml_node bone) { return to_valid_utf8(bone.attribute("name").value()); }

    Bone* parent_of(const Bone& bone) {
        const pugi::xml_attribute named = bone.element.attribute("parent");
        const auto parent = bones_.find((named.empty() ? bone.element.child("P").attribute("id") : named).as_llong());
        return parent == bones_.end() || parent->first == 0 ? nullptr : &parent->second;
    }

    Vec3d place_of(pugi::xml_node bone) const {
        std::string text = bone.attribute("pos").empty()
                               ? fmt::format("{} {} {}", bone.attribute("rtX").as_string("0"),
                                             bone.attribute("rtY").as_string("0"), bone.attribute("rtZ").as_string("0"))
                               : bone.attribute("pos").value();
        std::replace(text.begin(), text.end(), ',', ' ');
        try {
            Scanner numbers(text);
            const float x = numbers.number(), y = numbers.number(), z = numbers.number();
            return {x, y, -z};
        } catch (const Error&) {
            fail(fmt::format("the place of bone \"{}\" is not three finite numbers", name_of(bone)));
        }
    }

    /// Gives the bone's joint.
    Index add_with_ancestors(std::int64_t id) {
        std::vector<Bone*> pending;
        for (Bone* bone = &bones_[id]; bone != nullptr && bone->joint == no_index; bone = parent_of(*bone)) {
            if (std::exchange(bone->is_visited, true))
                fail(fmt::format("bone \"{}\" is its own ancestor", name_of(bone->element)));
            pending.push_back(bone);
        }
        for (; !pending.empty(); pending.pop_back()) {
            Bone& bone = *pending.back();
            const Bone* parent = parent_of(bone);
            bone.place = place_of(bone.element);
            bone.joint = count_of(scene_.rig.joints);
            Transform local = identity_transform, inverse_bind = identity_transform;
            local[3] = {bone.place - (parent != nullptr ? parent->place : Vec3d(0)), 1};
            inverse_bind[3] = {-bone.place, 1};
            scene_.rig.joints.push_back({count_of(scene_.nodes), inverse_bind});
            scene_.nodes.push_back(
                {name_of(bone.element), parent != nullptr ? scene_.rig.joints[parent->joint].node : no_index, local});
        }
        return bones_[id].joint;
    }

    void read_weights(pugi::xml_node bone, Index joint) {
        for (const pugi::xml_node list : bone.children("W")) {
            if (!list.attribute("oi").empty())
                add_weight(bone, joint, list.attribute("oi").as_llong(), list.attribute("vi").as_llong(),
                           list.attribute("w").as_float());
            for (const pugi::xml_node weight : list.children("V"))
                add_weight(bone, joint, list.attribute("obj").as_llong(), weight.attribute("v").as_llong(),
                           weight.attribute("w").as_float());
        }
    }

    void add_weight(pugi::xml_node bone, Index joint, std::int64_t object_uid, std::int64_t point_uid, float weight) {
        const auto object = objects_by_uid_.find(object_uid);
        if (object == objects_by_uid_.end())
            fail(fmt::format("bone \"{}\" has weights for object {}, which does not exist; save the model again",
                             name_of(bone), object_uid));
        weights_[object->second].push_back({bone, joint, point_uid, weight});
    }

    /// An object's points by their identifiers.
    std::unordered_map<std::int64_t, Index> number_points(Index object) const {
        const Index count = count_of(scene_.objects[object].mesh.points);
        std::unordered_map<std::int64_t, Index> numbers;
        Scanner uids = document_.scanner.within(places_[object].point_uids);
        for (Index point = 0; point < count && uids.more(); ++point)
            numbers.emplace(uids.integer(), point);
        if (!numbers.empty())
            return numbers;
        // Binary vertices are saved without identifiers, even where deleting some has left gaps. They still rise, so
        // weights for every point say which they were.
        std::set<std::int64_t> weighted;
        for (const Weight& weight : weights_[object])
            weighted.insert(weight.point_uid);
        auto uid = weighted.begin();
        for (Index point = 0; point < count; ++point)
            numbers.emplace(weighted.size() == count ? *uid++ : point + 1, point);
        return numbers;
    }

    std::vector<Influence> influences_on(Index object) const {
        const std::unordered_map<std::int64_t, Index> numbers = number_points(object);
        std::vector<Influence> influences;
        for (const Weight& weight : weights_[object]) {
            const auto point = numbers.find(weight.point_uid);
            if (point == numbers.end())
                fail(fmt::format("bone \"{}\" has a weight for vertex {}, which object \"{}\" lacks; save the model "
                                 "again, with its vertices as text",
                                 name_of(weight.bone), weight.point_uid, scene_.nodes[object].name));
            influences.push_back({point->second, weight.joint, weight.share});
        }
        return influences;
    }

    void bind_objects() {
        const std::vector<Transform> frames = model_transforms(scene_.nodes);
        for (Index object = 0; object < weights_.size(); ++object) {
            if (weights_[object].empty())
                continue;
            Mesh& mesh = scene_.objects[object].mesh;
            warn_of_dropped_weights(bind_points(influences_on(object), mesh), scene_.nodes[object].name,
                                    document_.diagnostics);
            bind_loose_points({object, inverse_or_identity(frames[object])}, mesh, scene_.rig);
        }
    }

    Index object_named(const std::string& name) const {
        if (const auto object = objects_by_name_.find(name); object != objects_by_name_.end())
            return object->second;
        document_.diagnostics.warn("rig-left-out",
                                   fmt::format("a morph names object \"{}\", which does not exist", name));
        return no_index;
    }

    void add_morph(Index base, Index target) {
        Mesh& mesh = scene_.objects[base].mesh;
        const Array<Vec3>& shape = scene_.objects[target].mesh.points;
        if (shape.size() != mesh.points.size())
            fail(fmt::format("morph \"{}\" has {}, but its base \"{}\" has {}", scene_.nodes[target].name,
                             counted(shape.size(), "vertex"), scene_.nodes[base].name, mesh.points.size()));
        const std::span<Vec3> offsets =
            mesh.point_channels.emplace_back(ChannelKind::morph_position, count_of(scene_.rig.morphs), shape.size())
                .as<Vec3>();
        std::transform(shape.begin(), shape.end(), mesh.points.begin(), offsets.begin(), std::minus<>());
        scene_.rig.morphs.push_back({scene_.nodes[target].name});
    }

    const std::string& name_;
    const std::vector<ObjectPlace>& places_;
    Document& document_;
    Scene& scene_;
    std::map<std::int64_t, Index> objects_by_uid_;
    std::map<std::string, Index> objects_by_name_;
    std::map<std::int64_t, Bone> bones_;
    std::vector<std::vector<Weight>> weights_; ///< For each object.
};

} // namespace

void read_mqx(const SideFiles::Found& file, const std::vector<ObjectPlace>& places, Document& document) {
    MqxReader reader(file.name, places, document);
    pugi::xml_document xml;
    if (const pugi::xml_parse_result parsed = xml.load_buffer(file.contents.bytes.data(), file.contents.bytes.size());
        !parsed)
        reader.fail(fmt::format("the XML is damaged at byte {}: {}", parsed.offset, parsed.description()));
    const pugi::xml_node root = xml.child("MetasequoiaDocument");
    reader.read_bones(root.child("Plugin.56A31D20.71F282AB"));
    reader.read_morphs(root.child("Plugin.56A31D20.C452C6DB"));
}

} // namespace meshc::mqo
