#include "lib/runtime/external_texture.h"

#include "formats/pack/d3d9_rules.h"
#include "lib/runtime/caps.h"
#include "lib/runtime/read_file.h"
#include "lib/runtime/texture_upload.h"

#include <cstring>
#include <string>

namespace meshc::runtime::detail {
namespace {

constexpr std::size_t dds_header_size = 128;
constexpr std::size_t dds_height_offset = 12;
constexpr std::size_t dds_width_offset = 16;

/// meshc names an external texture with hexadecimal digits and ".dds". Allowing only those characters keeps a pack
/// from naming a file in another folder.
bool is_external_texture_name(const std::string& name) {
    return name.find_first_not_of("0123456789abcdef.s") == std::string::npos;
}

std::uint32_t dds_field(const std::vector<unsigned char>& file, std::size_t offset) {
    std::uint32_t value = 0;
    std::memcpy(&value, &file[offset], sizeof value);
    return value;
}

bool matches_record(const std::vector<unsigned char>& file, const pack::Texture& record) {
    const std::size_t texel_bytes = pack::chain_size(record.format, record.width, record.height, record.mip_count);
    if (file.size() != dds_header_size + texel_bytes)
        return false;
    return dds_field(file, dds_width_offset) == record.width && dds_field(file, dds_height_offset) == record.height;
}

} // namespace

Status load_external_texture(IDirect3DDevice9& device, const std::filesystem::path& folder, const pack::Pack& records,
                             const pack::Texture& record, ComPtr<IDirect3DTexture9>& created) {
    const std::string name = records.text(record.name);
    if (!is_external_texture_name(name))
        return {E_FAIL, "an external texture's name is not one that meshc gives"};

    std::vector<unsigned char> file;
    const Status status = read_file(folder / name, file);
    if (!status.ok())
        return {status.code, "texture " + name + ": " + status.message};
    if (!matches_record(file, record))
        return {E_FAIL, "texture " + name + " is not the file that meshc wrote"};

    const HRESULT result = create_texture(device, lasting_pool(device), record, &file[dds_header_size], created);
    return status_of(result, "create a texture");
}

} // namespace meshc::runtime::detail
