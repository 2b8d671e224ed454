// Reads .meshpack files, with no Direct3D device. Link meshc::pack. Standard C++17, without exceptions or libraries.
//
// Start with `meshc::pack::open`. It validates a file's bytes once and points a `Pack` into them, without copying:
//
//     meshc::pack::Pack pack;
//     const meshc::pack::Status status = meshc::pack::open(bytes.data(), bytes.size(), pack);
//     if (!status.ok())
//         return report(status.message.data());
//     const meshc::pack::Model& model = pack.models[index];
//     const meshc::pack::Level& finest = pack.levels[model.levels].front();
//     for (const meshc::pack::Part& part : pack.parts[finest.parts])
//         use(part); // A part is one draw call.
//
// Keep the bytes for as long as you use the pack. Each header below documents its own part.
#pragma once

#include <meshc/version.h>

#include "formats/pack/reader.h"  // `open`, `Pack` and `Status`.
#include "formats/pack/records.h" // Models, levels, parts, materials and the other records; the format's version.
#include "formats/pack/table.h"   // `Table`, the view of records, which works with the standard algorithms.

#include "formats/pack/attribute_reader.h" // Reading positions, normals and UVs, whatever the vertex layout.
#include "formats/pack/element_codec.h"    // Decoding and encoding one vertex element.
#include "formats/pack/index_reader.h"     // Reading indices, whatever their size and the primitive.

#include "formats/pack/queries.h"   // Nodes and materials by name, a node's matrix, and subsets.
#include "formats/pack/ray_cast.h"  // Casting rays at a model.
#include "formats/pack/triangles.h" // A part's triangles, at rest or in a pose.

#include "formats/pack/animation.h" // Sampling and blending clips.
#include "formats/pack/deform.h"    // Morphing and skinning on the CPU.
#include "formats/pack/pose.h"      // Node transforms.

#include "formats/pack/checksum.h"      // The hash in a pack's header.
#include "formats/pack/d3d9_rules.h"    // Element sizes, FVF codes, primitive counts and mipmap layout.
#include "formats/pack/device_limits.h" // Whether a device can draw a pack.
#include "formats/pack/first_view.h"    // A default camera and lights for a model.
#include "formats/pack/level_choice.h"  // Choosing a level of detail.
