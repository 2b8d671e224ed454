#pragma once

#include <d3d9.h>

#include <filesystem>

namespace meshc::view {

/// Saves the device's X8R8G8B8 render target as a 24-bit PNG. Throws on failure.
void save_screenshot(IDirect3DDevice9& device, const std::filesystem::path& path);

} // namespace meshc::view
