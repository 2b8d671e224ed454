// The lines and text that are drawn over the model. These functions throw on failure.
#pragma once

#include "lib/runtime/renderer.h"

#include <string>
#include <vector>

namespace meshc::view {

/// Each two of these make a line.
struct LineVertex {
    pack::Float3 position;
    D3DCOLOR color;
};

/// Adds the twelve edges of the bounding box.
void add_box(const pack::Bounds& bounds, D3DCOLOR color, std::vector<LineVertex>& lines);

/// Adds a short line along the normal of each of the part's vertices, in the rest pose.
void add_normals(const pack::Pack& records, const pack::Model& model, const pack::Part& part,
                 std::vector<LineVertex>& lines);

void draw_lines(runtime::DeviceStates& states, const D3DMATRIX& world, const std::vector<LineVertex>& lines);

/// A panel of text in the top left corner. GDI renders it into a texture whenever the text changes.
class TextPanel {
public:
    void draw(runtime::DeviceStates& states, const std::string& utf8);

private:
    std::string text_;
    runtime::ComPtr<IDirect3DTexture9> texture_;
    runtime::VertexBuffer quad_;
};

} // namespace meshc::view
