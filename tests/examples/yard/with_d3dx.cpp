// The yard, drawn with D3DX from .x files. with_meshc.cpp draws the same picture.
#include "stage.h"

#include <d3dx9.h>

#include <cfloat>
#include <deque>
#include <string>
#include <vector>

namespace {

struct Subset {
    D3DMATERIAL9 material;
    IDirect3DTexture9* texture;
};

struct Mesh : D3DXMESHCONTAINER {
    std::vector<Subset> subsets;
};

struct Frame : D3DXFRAME {
    std::string name;
    D3DXMATRIX rest;
};

// They last as long as the program.
std::deque<Frame> frames;
std::deque<Mesh> meshes;

class Allocator : public ID3DXAllocateHierarchy {
public:
    explicit Allocator(IDirect3DDevice9* device) : device_(device) {}

    STDMETHOD(CreateFrame)(const char* name, D3DXFRAME** created) override {
        auto* frame = &frames.emplace_back();
        frame->name = name != nullptr ? name : "";
        frame->Name = frame->name.data();
        *created = frame;
        return S_OK;
    }

    STDMETHOD(CreateMeshContainer)
    (const char*, const D3DXMESHDATA* data, const D3DXMATERIAL* materials, const D3DXEFFECTINSTANCE*, DWORD count,
     const DWORD*, ID3DXSkinInfo*, D3DXMESHCONTAINER** created) override {
        auto* mesh = &meshes.emplace_back();
        mesh->MeshData = *data;
        mesh->MeshData.pMesh->AddRef();
        for (DWORD index = 0; index < count; ++index) {
            Subset subset{materials[index].MatD3D, nullptr};
            subset.material.Ambient = subset.material.Diffuse;
            if (const char* file = materials[index].pTextureFilename)
                D3DXCreateTextureFromFileA(device_, (std::string("data/") + file).c_str(), &subset.texture);
            mesh->subsets.push_back(subset);
        }
        *created = mesh;
        return S_OK;
    }

    STDMETHOD(DestroyFrame)(D3DXFRAME*) override { return S_OK; }
    STDMETHOD(DestroyMeshContainer)(D3DXMESHCONTAINER*) override { return S_OK; }

private:
    IDirect3DDevice9* device_;
};

D3DXFRAME* load(IDirect3DDevice9* device, const char* path) {
    Allocator allocator(device);
    D3DXFRAME* root = nullptr;
    D3DXLoadMeshHierarchyFromXA(path, D3DXMESH_MANAGED, device, &allocator, nullptr, &root, nullptr);
    return root;
}

/// With `shadow`, each subset takes that material and no texture.
void draw(IDirect3DDevice9* device, const D3DXFRAME* frame, const D3DXMATRIX& parent,
          const D3DMATERIAL9* shadow = nullptr) {
    for (; frame != nullptr; frame = frame->pFrameSibling) {
        const D3DXMATRIX world = frame->TransformationMatrix * parent;
        if (const auto* mesh = static_cast<const Mesh*>(frame->pMeshContainer)) {
            device->SetTransform(D3DTS_WORLD, &world);
            for (DWORD index = 0; index < mesh->subsets.size(); ++index) {
                device->SetMaterial(shadow != nullptr ? shadow : &mesh->subsets[index].material);
                device->SetTexture(0, shadow != nullptr ? nullptr : mesh->subsets[index].texture);
                mesh->MeshData.pMesh->DrawSubset(index);
            }
        }
        draw(device, frame->pFrameFirstChild, world, shadow);
    }
}

/// Finds the ground below `origin`, and the plane of its triangle there.
bool cast_down(ID3DXMesh* mesh, const D3DXVECTOR3& origin, D3DXVECTOR3& position, D3DXPLANE& plane) {
    const D3DXVECTOR3 down(0, -1, 0);
    BYTE* vertices = nullptr;
    WORD* indices = nullptr;
    mesh->LockVertexBuffer(D3DLOCK_READONLY, reinterpret_cast<void**>(&vertices));
    mesh->LockIndexBuffer(D3DLOCK_READONLY, reinterpret_cast<void**>(&indices));
    const auto corner = [&](DWORD index) {
        return reinterpret_cast<const D3DXVECTOR3*>(vertices + indices[index] * mesh->GetNumBytesPerVertex());
    };

    float nearest = FLT_MAX;
    for (DWORD first = 0; first < 3 * mesh->GetNumFaces(); first += 3) {
        float distance = 0;
        const bool hits = D3DXIntersectTri(corner(first), corner(first + 1), corner(first + 2), &origin, &down, nullptr,
                                           nullptr, &distance);
        if (hits && distance < nearest) {
            nearest = distance;
            D3DXPlaneFromPoints(&plane, corner(first), corner(first + 1), corner(first + 2));
        }
    }
    mesh->UnlockIndexBuffer();
    mesh->UnlockVertexBuffer();
    position = origin + down * nearest;
    return nearest < FLT_MAX;
}

DWORD bits_of(float value) {
    DWORD bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

void set_scene(IDirect3DDevice9* device) {
    const D3DLIGHT9 sun = stage::sun();
    device->SetTransform(D3DTS_VIEW, &stage::view);
    device->SetTransform(D3DTS_PROJECTION, &stage::projection);
    device->SetLight(0, &sun);
    device->LightEnable(0, TRUE);
    device->SetRenderState(D3DRS_AMBIENT, D3DXCOLOR(stage::ambient, stage::ambient, stage::ambient, 1));
    device->SetRenderState(D3DRS_FOGENABLE, TRUE);
    device->SetRenderState(D3DRS_FOGVERTEXMODE, D3DFOG_LINEAR);
    device->SetRenderState(D3DRS_FOGCOLOR, stage::sky);
    device->SetRenderState(D3DRS_FOGSTART, bits_of(stage::fog_start));
    device->SetRenderState(D3DRS_FOGEND, bits_of(stage::fog_end));
    for (const D3DSAMPLERSTATETYPE filter : {D3DSAMP_MINFILTER, D3DSAMP_MAGFILTER, D3DSAMP_MIPFILTER})
        device->SetSamplerState(0, filter, D3DTEXF_LINEAR);
}

} // namespace

int main(int argc, char** argv) {
    IDirect3DDevice9* device = stage::create_device();
    if (device == nullptr)
        return stage::fail("there is no Direct3D 9 device");

    const D3DXFRAME* ground = load(device, "data/ground.x");
    const D3DXFRAME* knight = load(device, "data/knight.x");
    const D3DXFRAME* sword = load(device, "data/sword.x");
    const D3DXFRAME* glass = load(device, "data/glass.x");
    if (ground == nullptr || knight == nullptr || sword == nullptr || glass == nullptr)
        return stage::fail("cannot load the models");

    const auto find = [&](const char* name) { return static_cast<Frame*>(D3DXFrameFind(knight, name)); };
    for (const stage::Limb& limb : stage::limbs)
        find(limb.name)->rest = find(limb.name)->TransformationMatrix;
    D3DMATERIAL9& cloth = static_cast<Mesh*>(find("body")->pMeshContainer)->subsets[0].material;
    D3DMATERIAL9 black{};
    black.Diffuse.a = stage::shadow_alpha;

    return stage::run(*device, argc, argv, [&](float seconds) {
        for (const stage::Limb& limb : stage::limbs)
            find(limb.name)->TransformationMatrix = D3DXMATRIX(stage::swung(limb, seconds)) * find(limb.name)->rest;
        const D3DXMATRIX grip = find("hand")->TransformationMatrix * find("right_arm")->TransformationMatrix *
                                find("body")->TransformationMatrix;

        set_scene(device);
        draw(device, ground, stage::placed(0, 0, 0, 0));
        for (const stage::Knight& each : stage::knights) {
            D3DXVECTOR3 position;
            D3DXPLANE plane;
            if (!cast_down(ground->pMeshContainer->MeshData.pMesh, {each.x, 100, each.z}, position, plane))
                continue;
            plane.d -= stage::shadow_lift * plane.b;
            const D3DXVECTOR4 lamp(stage::lamp.data());
            D3DXMATRIX shadow;
            D3DXMatrixShadow(&shadow, &lamp, &plane);

            const D3DXMATRIX world = stage::placed(position.x, position.y, position.z, each.heading);
            cloth.Emissive.r = each.is_hurt ? 1.0F : 0.0F;
            draw(device, knight, world);
            draw(device, sword, grip * world);
            device->SetRenderState(D3DRS_ZWRITEENABLE, FALSE);
            draw(device, knight, world * shadow, &black);
            draw(device, sword, grip * world * shadow, &black);
            device->SetRenderState(D3DRS_ZWRITEENABLE, TRUE);
        }
        draw(device, glass, stage::glass_world);
    });
}
