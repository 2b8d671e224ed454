#include "formats/export/joined_materials.h"

#include "formats/packing/lookup.h"

namespace meshc {

JoinedMaterials join_split_materials(const pack::Pack& pack) {
    JoinedMaterials joined;
    for (Index index = 0; index < pack.materials.size(); ++index) {
        const pack::Material& material = pack.materials[index];
        const Index first = pack::split_from(pack, index);
        if (first == pack::none) {
            joined.numbers.push_back(count_of(joined.list));
            joined.list.push_back({.record = &material});
            continue;
        }
        const Index number = joined.numbers[first];
        joined.numbers.push_back(number);
        JoinedMaterial& whole = joined.list[number];
        whole.was_split = true;
        if (material.blend > whole.record->blend)
            whole.record = &material;
    }
    return joined;
}

} // namespace meshc
