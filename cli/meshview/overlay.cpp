#include "cli/meshview/overlay.h"

#include "cli/meshview/errors.h"
#include "formats/support/system/windows_calls.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>

namespace meshc::view {
namespace {

constexpr D3DCOLOR normal_color = D3DCOLOR_XRGB(0, 255, 255);
/// A normal is drawn so long that this many would span the model's radius.
constexpr float normals_per_radius = 25;

constexpr unsigned box_corner_count = 8;

/// The side of the panel's square texture, and the space around its text, in pixels.
constexpr int panel_texture_size = 512;
constexpr int panel_margin = 6;
constexpr UINT quad_vertex_count = 4;

struct PanelVertex {
    pack::Float4 position; ///< In pixels, already transformed.
    D3DCOLOR color;
    std::array<float, 2> uv;
};
constexpr DWORD panel_fvf = D3DFVF_XYZRHW | D3DFVF_DIFFUSE | D3DFVF_TEX1;

struct TextBitmap {
    std::vector<RGBQUAD> pixels; ///< White on black, `panel_texture_size` a side, top row first.
    RECT text_area;
};

/// A box's corners are numbered with one bit per axis, which is set for the corner on the maximum side.
unsigned axis_bit(std::size_t axis) {
    return 1U << axis;
}

bool is_on_max_side(unsigned corner, std::size_t axis) {
    return (corner & axis_bit(axis)) != 0;
}

pack::Float3 box_corner(const pack::Bounds& bounds, unsigned corner) {
    pack::Float3 position{};
    for (std::size_t axis = 0; axis < 3; ++axis)
        position[axis] = is_on_max_side(corner, axis) ? bounds.max[axis] : bounds.min[axis];
    return position;
}

TextBitmap render_text(const std::string& utf8) {
    BITMAPINFO format{};
    format.bmiHeader.biSize = sizeof(BITMAPINFOHEADER);
    format.bmiHeader.biWidth = panel_texture_size;
    format.bmiHeader.biHeight = -panel_texture_size; // A negative height puts the top row first.
    format.bmiHeader.biPlanes = 1;
    format.bmiHeader.biBitCount = 32;
    format.bmiHeader.biCompression = BI_RGB;

    void* memory = nullptr;
    HDC context = CreateCompatibleDC(nullptr);
    HBITMAP bitmap = CreateDIBSection(context, &format, DIB_RGB_COLORS, &memory, nullptr, 0);
    if (bitmap == nullptr)
        throw std::runtime_error("cannot draw text");
    SelectObject(context, bitmap);
    SelectObject(context, GetStockObject(DEFAULT_GUI_FONT));
    SetTextColor(context, RGB(255, 255, 255));
    SetBkMode(context, TRANSPARENT);

    // The first call only measures the text.
    constexpr UINT text_flags = DT_NOPREFIX | DT_EXPANDTABS | DT_WORDBREAK;
    const std::wstring text = os::to_utf16(utf8);
    TextBitmap rendered{};
    rendered.text_area = {panel_margin, panel_margin, panel_texture_size - panel_margin, panel_texture_size};
    DrawTextW(context, text.c_str(), -1, &rendered.text_area, text_flags | DT_CALCRECT);
    DrawTextW(context, text.c_str(), -1, &rendered.text_area, text_flags);
    GdiFlush();

    const auto* pixels = static_cast<const RGBQUAD*>(memory);
    rendered.pixels.assign(pixels, pixels + panel_texture_size * panel_texture_size);
    DeleteDC(context);
    DeleteObject(bitmap);
    return rendered;
}

/// Opaque white letters on half-transparent black.
D3DCOLOR panel_texel(RGBQUAD pixel) {
    constexpr DWORD background_alpha = 128;
    const DWORD coverage = pixel.rgbGreen;
    const DWORD alpha = background_alpha + coverage / 2;
    return D3DCOLOR_ARGB(alpha, coverage, coverage, coverage);
}

runtime::ComPtr<IDirect3DTexture9> create_panel_texture(IDirect3DDevice9& device, const std::vector<RGBQUAD>& pixels) {
    constexpr std::size_t size = panel_texture_size;
    assert(pixels.size() == size * size);
    runtime::ComPtr<IDirect3DTexture9> texture;
    check(device.CreateTexture(size, size, 1, 0, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED, runtime::Receive(texture), nullptr),
          "create the overlay");

    D3DLOCKED_RECT locked{};
    check(texture->LockRect(0, &locked, nullptr, 0), "fill the overlay");
    auto* row_bytes = static_cast<BYTE*>(locked.pBits);
    for (std::size_t y = 0; y < size; ++y) {
        auto* row = reinterpret_cast<D3DCOLOR*>(row_bytes);
        for (std::size_t x = 0; x < size; ++x)
            row[x] = panel_texel(pixels[y * size + x]);
        row_bytes += locked.Pitch;
    }
    texture->UnlockRect(0);
    return texture;
}

PanelVertex panel_vertex(float x, float y) {
    constexpr float half_pixel = 0.5F; // Direct3D 9 needs this shift to map texels to pixels one to one.
    return {.position = {x - half_pixel, y - half_pixel, 0, 1},
            .color = D3DCOLOR_XRGB(255, 255, 255),
            .uv = {x / panel_texture_size, y / panel_texture_size}};
}

/// A triangle strip that covers the text and its margin.
runtime::VertexBuffer create_panel_quad(IDirect3DDevice9& device, const RECT& text_area) {
    const auto right = static_cast<float>(std::min<LONG>(text_area.right + panel_margin, panel_texture_size));
    const auto bottom = static_cast<float>(std::min<LONG>(text_area.bottom + panel_margin, panel_texture_size));

    runtime::VertexBuffer quad;
    check(quad.create(device, panel_fvf, sizeof(PanelVertex), quad_vertex_count));
    if (const runtime::VertexBuffer::Lock lock = quad.lock(0, quad_vertex_count)) {
        auto* vertices = lock.as<PanelVertex>();
        vertices[0] = panel_vertex(0, 0);
        vertices[1] = panel_vertex(right, 0);
        vertices[2] = panel_vertex(0, bottom);
        vertices[3] = panel_vertex(right, bottom);
    }
    return quad;
}

} // namespace

void add_box(const pack::Bounds& bounds, D3DCOLOR color, std::vector<LineVertex>& lines) {
    for (unsigned corner = 0; corner < box_corner_count; ++corner) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (is_on_max_side(corner, axis))
                continue; // Each edge is added once, from its minimum end.
            const unsigned other_end = corner | axis_bit(axis);
            lines.push_back({box_corner(bounds, corner), color});
            lines.push_back({box_corner(bounds, other_end), color});
        }
    }
}

void add_normals(const pack::Pack& records, const pack::Model& model, const pack::Part& part,
                 std::vector<LineVertex>& lines) {
    const pack::AttributeReader positions(records, model, part, pack::Semantic::position);
    const pack::AttributeReader normals(records, model, part, pack::Semantic::normal);
    if (!normals)
        return;

    // Dividing by the part's scale gives the lines of all parts the same length in model space.
    constexpr float min_scale = 1e-20F;
    const pack::Matrix part_to_model = pack::part_matrix(records, model, part, {});
    const pack::Float3& x_axis = part_to_model[0];
    const float scale = std::max(std::hypot(x_axis[0], x_axis[1], x_axis[2]), min_scale);
    const float length = model.bounds.radius / normals_per_radius / scale;

    const std::uint32_t end_index = part.min_index + part.vertex_span;
    for (std::uint32_t index = part.min_index; index < end_index; ++index) {
        const pack::Float4 position = positions(index);
        const pack::Float4 normal = normals(index);
        const pack::Float3 base = {position[0], position[1], position[2]};
        pack::Float3 tip = base;
        for (std::size_t axis = 0; axis < 3; ++axis)
            tip[axis] += length * normal[axis];
        lines.push_back({pack::transform_point(part_to_model, base), normal_color});
        lines.push_back({pack::transform_point(part_to_model, tip), normal_color});
    }
}

void draw_lines(runtime::DeviceStates& states, const D3DMATRIX& world, const std::vector<LineVertex>& lines) {
    assert(lines.size() % 2 == 0);
    if (lines.empty())
        return;
    const auto count = static_cast<UINT>(lines.size());
    runtime::VertexBuffer buffer;
    check(buffer.create(states.device, D3DFVF_XYZ | D3DFVF_DIFFUSE, sizeof(LineVertex), count));
    check(buffer.set(0, lines.data(), count));
    runtime::bind_overlay(states, nullptr);
    states.device.SetTransform(D3DTS_WORLD, &world);
    check(buffer.draw(states.device, D3DPT_LINELIST, 0, count));
}

void TextPanel::draw(runtime::DeviceStates& states, const std::string& utf8) {
    if (utf8 != text_) {
        text_ = utf8;
        const TextBitmap bitmap = render_text(text_);
        texture_ = create_panel_texture(states.device, bitmap.pixels);
        quad_ = create_panel_quad(states.device, bitmap.text_area);
    }
    runtime::bind_overlay(states, texture_.get());
    check(quad_.draw(states.device, D3DPT_TRIANGLESTRIP, 0, quad_vertex_count));
}

} // namespace meshc::view
