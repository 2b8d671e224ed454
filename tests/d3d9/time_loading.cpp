// Prints the median time, in milliseconds, to load a model and its textures onto a device:
//
//     time_loading FILE.meshpack      with load_pack
//     time_loading FILE.x             with D3DXLoadMeshFromX and D3DXCreateTextureFromFile
//
// With several files, it loads them in turn on one device and prints a line for each. The time runs until the device
// has finished uploading, and does not include releasing.
#include "tests/d3d9/bare_device.h"

#include <meshc/runtime.h>

#include <d3dx9.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <span>
#include <vector>

namespace {

namespace runtime = meshc::runtime;
using meshc::testing::require;
using runtime::ComPtr;
using runtime::Receive;

constexpr int timed_rounds = 7;

struct XModel {
    ComPtr<ID3DXMesh> mesh;
    std::map<std::string, ComPtr<IDirect3DTexture9>> textures; ///< A file that several materials name is loaded once.
};

// A managed resource reaches the device on first use, or on PreLoad.

void load_x(IDirect3DDevice9& device, const std::filesystem::path& path, XModel& model) {
    ComPtr<ID3DXBuffer> buffer;
    DWORD count = 0;
    require(D3DXLoadMeshFromXW(path.c_str(), D3DXMESH_MANAGED, &device, nullptr, Receive(buffer), nullptr, &count,
                               Receive(model.mesh)),
            "load the mesh");
    for (const D3DXMATERIAL& material :
         std::span(static_cast<const D3DXMATERIAL*>(buffer->GetBufferPointer()), count)) {
        const std::string name = material.pTextureFilename != nullptr ? material.pTextureFilename : "";
        if (name.empty() || model.textures.contains(name))
            continue;
        ComPtr<IDirect3DTexture9>& texture = model.textures[name];
        require(D3DXCreateTextureFromFileW(&device, (path.parent_path() / name).c_str(), Receive(texture)),
                "load a texture");
        texture->PreLoad();
    }

    ComPtr<IDirect3DVertexBuffer9> vertices;
    ComPtr<IDirect3DIndexBuffer9> indices;
    require(model.mesh->GetVertexBuffer(Receive(vertices)), "get the vertices");
    require(model.mesh->GetIndexBuffer(Receive(indices)), "get the indices");
    vertices->PreLoad();
    indices->PreLoad();
}

template <class Resource>
void preload_all(const std::vector<ComPtr<Resource>>& resources) {
    for (const ComPtr<Resource>& resource : resources)
        if (resource != nullptr)
            resource->PreLoad();
}

void load_meshpack(IDirect3DDevice9& device, const std::filesystem::path& path, runtime::DevicePack& loaded) {
    require(runtime::load_pack(device, path, loaded));
    require(runtime::load_external_textures(device, path.parent_path(), loaded));
    preload_all(loaded.textures);
    preload_all(loaded.vertex_buffers);
    preload_all(loaded.index_buffers);
}

void wait_until_idle(IDirect3DQuery9& event) {
    require(event.Issue(D3DISSUE_END), "issue a query");
    while (event.GetData(nullptr, 0, D3DGETDATA_FLUSH) == S_FALSE)
        SwitchToThread();
}

double milliseconds_to_load(IDirect3DDevice9& device, IDirect3DQuery9& event, const std::filesystem::path& path) {
    XModel model;
    runtime::DevicePack loaded;
    wait_until_idle(event);
    const auto start = std::chrono::steady_clock::now();
    if (path.extension() == ".meshpack")
        load_meshpack(device, path, loaded);
    else
        load_x(device, path, model);
    wait_until_idle(event);
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a path that cannot be converted may end the program
int main(int count, char** arguments) {
    const ComPtr<IDirect3DDevice9> device = meshc::testing::create_bare_device(8);
    ComPtr<IDirect3DQuery9> event;
    require(device->CreateQuery(D3DQUERYTYPE_EVENT, Receive(event)), "create a query");

    const std::vector<std::filesystem::path> paths(arguments + 1, arguments + count);
    for (const std::filesystem::path& path : paths)
        milliseconds_to_load(*device, *event, path); // It loads the libraries, and fills the file cache.

    std::vector<std::vector<double>> times(paths.size());
    for (int round = 0; round < timed_rounds; ++round)
        for (std::size_t file = 0; file < paths.size(); ++file)
            times[file].push_back(milliseconds_to_load(*device, *event, paths[file]));

    for (std::size_t file = 0; file < paths.size(); ++file) {
        std::ranges::sort(times[file]);
        std::printf("%.3f %s\n", times[file][timed_rounds / 2], arguments[1 + file]);
    }
    return 0;
}
