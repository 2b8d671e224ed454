#include "cli/meshview/overlay.h"

#include "cli/meshview/errors.h"

#include <utility>

namespace meshc::view {
namespace {

constexpr int panel_side = 512, panel_margin = 6;

struct FlatVertex {
    pack::Float4 position;
    D3DCOLOR color;
    std::array<float, 2> uv;
};

/// White text on black, as 32-bit pixels, and the rectangle that it takes.
std::vector<DWORD> render_text(const std::string& utf8, RECT& taken) {
    std::wstring text(utf8.size(), L'\0');
    text.resize(static_cast<std::size_t>(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), static_cast<int>(utf8.size()),
                                                             text.data(), static_cast<int>(text.size()))));
    const BITMAPINFO form{{sizeof(BITMAPINFOHEADER), panel_side, -panel_side, 1, 32, BI_RGB, 0, 0, 0, 0, 0}, {}};
    void* memory = nullptr;
    HDC context = CreateCompatibleDC(nullptr);
    HBITMAP bitmap = CreateDIBSection(context, &form, DIB_RGB_COLORS, &memory, nullptr, 0);
    if (bitmap == nullptr)
        throw std::runtime_error("cannot draw text");
    SelectObject(context, bitmap);
    SelectObject(context, GetStockObject(DEFAULT_GUI_FONT));
    SetTextColor(context, RGB(255, 255, 255));
    SetBkMode(context, TRANSPARENT);
    taken = {panel_margin, panel_margin, panel_side, panel_side};
    for (const UINT measure : {UINT{DT_CALCRECT}, UINT{0}})
        DrawTextW(context, text.c_str(), -1, &taken, DT_NOPREFIX | DT_EXPANDTABS | measure);
    GdiFlush();
    std::vector<DWORD> pixels(static_cast<DWORD*>(memory), static_cast<DWORD*>(memory) + panel_side * panel_side);
    DeleteDC(context);
    DeleteObject(bitmap);
    return pixels;
}

} // namespace

void add_box(const pack::Bounds& bounds, D3DCOLOR color, std::vector<LineVertex>& lines) {
    const auto corner = [&](unsigned bits) {
        return LineVertex{{((bits & 1) != 0 ? bounds.max : bounds.min)[0],
                           ((bits & 2) != 0 ? bounds.max : bounds.min)[1],
                           ((bits & 4) != 0 ? bounds.max : bounds.min)[2]},
                          color};
    };
    for (unsigned from = 0; from < 8; ++from)
        for (const unsigned along : {1U, 2U, 4U})
            if ((from & along) == 0)
                lines.insert(lines.end(), {corner(from), corner(from | along)});
}

void add_normals(const pack::Pack& records, const pack::Model& model, const pack::Part& part,
                 std::vector<LineVertex>& lines) {
    const pack::AttributeReader positions(records, model, part, pack::Semantic::position),
        normals(records, model, part, pack::Semantic::normal);
    const pack::Matrix matrix = pack::part_matrix(records, model, part, {});
    const float length =
        model.bounds.radius / 25 / std::max(std::hypot(matrix[0][0], matrix[0][1], matrix[0][2]), 1e-20F);
    for (std::uint32_t index = part.min_index; normals && index < part.min_index + part.vertex_span; ++index) {
        const pack::Float4 at = positions(index), normal = normals(index);
        for (const float step : {0.0F, length})
            lines.push_back({pack::transform_point(matrix, {at[0] + step * normal[0], at[1] + step * normal[1],
                                                            at[2] + step * normal[2]}),
                             D3DCOLOR_XRGB(0, 255, 255)});
    }
}

void draw_lines(runtime::DeviceStates& states, const D3DMATRIX& world, const std::vector<LineVertex>& lines) {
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

void TextPanel::letter(IDirect3DDevice9& device) {
    RECT taken{};
    const std::vector<DWORD> pixels = render_text(text_, taken);
    D3DLOCKED_RECT locked{};
    check(device.CreateTexture(panel_side, panel_side, 1, 0, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED,
                               runtime::Receive(texture_), nullptr),
          "create the overlay");
    check(texture_->LockRect(0, &locked, nullptr, 0), "fill the overlay");
    for (std::size_t at = 0; at < pixels.size(); ++at) { // Solid letters on a dark, partly clear ground.
        const DWORD light = pixels[at] >> 8 & 255;
        static_cast<DWORD*>(
            locked.pBits)[at / panel_side * static_cast<std::size_t>(locked.Pitch / 4) + at % panel_side] =
            (128 + light / 2) << 24 | light * 0x010101;
    }
    texture_->UnlockRect(0);

    check(quad_.create(device, D3DFVF_XYZRHW | D3DFVF_DIFFUSE | D3DFVF_TEX1, sizeof(FlatVertex), 4));
    if (const runtime::VertexBuffer::Lock lock = quad_.lock(0, 4)) {
        for (int corner = 0; corner < 4; ++corner) {
            const auto x = static_cast<float>(corner % 2 * std::min<LONG>(taken.right + panel_margin, panel_side));
            const auto y = static_cast<float>(corner < 2 ? 0 : std::min<LONG>(taken.bottom + panel_margin, panel_side));
            lock.as<FlatVertex>()[corner] = {{x - 0.5F, y - 0.5F, 0, 1}, 0xFFFFFFFF, {x / panel_side, y / panel_side}};
        }
    }
}

void TextPanel::draw(runtime::DeviceStates& states, const std::string& utf8) {
    if (std::exchange(text_, utf8) != utf8)
        letter(states.device);
    runtime::bind_overlay(states, texture_.get());
    check(quad_.draw(states.device, D3DPT_TRIANGLESTRIP, 0, 4));
}

} // namespace meshc::view
