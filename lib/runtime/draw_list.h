// Gathers a frame's instances, and draws them in a good order. A program that does not use it need not link it.
#pragma once

#include "lib/runtime/character.h"
#include "lib/runtime/renderer.h"

#include <vector>

namespace meshc::runtime {

/// Keep one from frame to frame. It then allocates only when a frame adds more than any before it.
class DrawList {
public:
    /// It copies the instance. The pack, and an override's texture, must last until `submit`.
    void add(const DevicePack& loaded, const Instance& instance = {});

    /// The same for a skinned or morphed model. To call it, link meshc::characters.
    void add_character(const DevicePack& loaded, const Character& character, Skinning skinning = Skinning::shader) {
        static constexpr CharacterSteps steps = {detail::deformation_of, detail::draw_character_part};
        add_entry(loaded, character.instance, character.morph_weights, &steps, skinning,
                  detail::check_character(loaded.records, character));
    }

    /// Calls the renderer's `begin`, draws what is in view, and empties the list. Call it between BeginScene and
    /// EndScene. Opaque parts come first, sorted by state and instanced. The others follow, from back to front.
    /// An instance that refers to something its pack lacks is left out, and the first such error is returned.
    Status submit(Renderer& renderer, const Scene& scene);

    /// Empties the list without drawing it.
    void clear();

    /// The error in pixels by which `submit` picks each instance's level. At 0 it keeps the instance's level and blend.
    /// A pack with geomorph targets morphs between levels. Any other cross-fades only with `Instance::always_fade`.
    float tolerance = 1;
    /// Which error `tolerance` limits. The worst distance suits a model that is seen from inside, or made see-through.
    pack::ErrorMeasure error_measure = pack::ErrorMeasure::visible;

private:
    /// The list reaches character.cpp only through these, so that a program without characters need not link it.
    struct CharacterSteps {
        decltype(&detail::deformation_of) deformation_of;
        decltype(&detail::draw_character_part) draw_part;
    };

    /// An instance, whose lists are ranges of the pools below.
    struct Entry {
        const DevicePack* loaded;
        Instance instance;
        pack::Range pose;
        pack::Range overrides;
        pack::Range morph_weights;
        const CharacterSteps* character; ///< Null for a plain instance.
        Skinning skinning;
        std::uint32_t pack_rank; ///< The index of the first entry with this pack.
    };

    /// A part that is in view.
    struct Item {
        PartDraw draw;
        std::uint32_t entry;
        bool is_deformed; ///< It needs the character's steps, and is never instanced.
    };

    /// What an item is sorted by.
    struct SortKey {
        std::uint32_t pass;
        float nearness; ///< Minus its depth if it is see-through, and otherwise 0.
        /// Its pack, material, part, variant and handedness if it is opaque, and otherwise zeros.
        std::array<std::uint32_t, 5> state;
        std::uint32_t item;
    };

    void add_entry(const DevicePack& loaded, const Instance& instance, const std::vector<float>& morph_weights,
                   const CharacterSteps* character, Skinning skinning, Status checked);
    void rank_packs();
    /// Sets `current_` to the entry, with its lists.
    void restore(const Entry& entry);
    void add_visible_parts(detail::PartRenderer& renderer, std::uint32_t entry_index, const D3DMATRIX& view_projection,
                           float viewport_height);
    /// `center` is the part's, in the space that `world` starts from.
    void add_item(const Item& item, const D3DMATRIX& world, const pack::Float3& center, const Scene& scene);
    /// Gives the see-through parts from this key on one depth, if a solid one fades. They then keep the pack's order.
    void keep_fading_model_together(std::size_t first_key);
    void sort_items();
    Status draw_items(detail::PartRenderer& renderer);
    Status draw_deformed(detail::PartRenderer& renderer, const Item& item);

    std::vector<Entry> entries_;
    std::vector<pack::Matrix> poses_;
    std::vector<MaterialOverride> overrides_;
    std::vector<float> morph_weights_;
    std::size_t max_items_ = 0; ///< How many parts the entries could show, from any camera.
    Status first_error_;

    // Used only within `submit`.
    Character current_;
    std::vector<std::uint32_t> entry_order_;
    std::vector<Item> items_;
    std::vector<SortKey> keys_;
    std::vector<const PartDraw*> batch_;
};

} // namespace meshc::runtime
