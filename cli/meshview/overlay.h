// What is drawn over the model. These functions throw on failure.
#pragma once

#include "lib/runtime/renderer.h"

namespace meshc::view {

struct LineVertex {
    pack::Float3 position;
    D3DCOLOR color;
};

void add_box(const pack::Bounds& bounds, D3DCOLOR color, std::vector<LineVertex>& lines);

/// A short line from each of the part's vertices, at rest.
void add_normals(const pack::Pack& records, const pack::Model& model, const pack::Part& part,
                 std::vector<LineVertex>& lines);

void draw_lines(runtime::DeviceStates& states, const D3DMATRIX& world, const std::vector<LineVertex>& lines);

/// A panel of text in the top left corner, lettered by GDI.
class TextPanel {
public:
    void draw(runtime::DeviceStates& states, const std::string& utf8);

private:
    void letter(IDirect3DDevice9& device);

    std::string text_;
    runtime::ComPtr<IDirect3DTexture9> texture_;
    runtime::VertexBuffer quad_;
};

} // namespace meshc::view
