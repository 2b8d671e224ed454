// Parses one piece of an OBJ's text. Each piece is first counted, so that every one knows where its vertices go and
// what its relative indices mean before any is parsed.
#pragma once

#include "formats/obj/counts.h"
#include "formats/obj/document.h"

#include <map>

namespace meshc::obj {

/// What does not stop a file from being read, but needs a message.
enum class Oddity { unknown_statement, free_form, polypaint, odd_number, not_finite, no_uvs, no_normals };

struct Sighting {
    std::uint32_t line;
    std::string word;
};

/// The first of each kind.
using Oddities = std::map<Oddity, Sighting>;

struct ParsedPiece {
    Piece piece;
    Array<Vec4> colors; ///< Of its points, up to the last that has one. Not yet scaled, and alpha may be `no_color`.
    Oddities oddities;
    bool has_unusable_points = false;
    Index points_reached = 0; ///< How many of the file's points its faces follow or refer to.
};

/// Writes the piece's points, UVs and normals into `lists`, which has room for those of the whole file. `before`
/// counts the earlier pieces, `after` this one too, and `total` all. If the file has no elements, each vertex becomes a
/// point.
ParsedPiece parse_piece(std::string_view text, const Counts& before, const Counts& after, const Counts& total,
                        VertexLists& lists);

} // namespace meshc::obj
