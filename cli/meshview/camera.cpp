#include "cli/meshview/camera.h"

#include "cli/meshview/errors.h"

namespace meshc::view {
namespace {

namespace first_view = pack::first_view;

/// The square of the first view fills the picture's shorter side.
D3DMATRIX projection(float near_depth, float far_depth, float width, float height) {
    const float focal_length = std::min(width, height) / first_view::half_view;
    const float depth_scale = far_depth / (far_depth - near_depth);
    D3DMATRIX matrix{};
    matrix.m[0][0] = focal_length / width;
    matrix.m[1][1] = focal_length / height;
    // Direct3D 9 samples a pixel at its top left corner. Moving half a pixel centres the picture.
    matrix.m[2][0] = -1 / width;
    matrix.m[2][1] = 1 / height;
    matrix.m[2][2] = depth_scale;
    matrix.m[2][3] = 1;
    matrix.m[3][2] = -near_depth * depth_scale;
    return matrix;
}

} // namespace

runtime::Scene first_scene(const pack::Model& model, UINT width, UINT height, const Orbit& orbit, float reach) {
    const first_view::Camera camera = first_view::camera(model, orbit.angles);
    const float first_distance = camera.far_depth / 2, distance = first_distance * orbit.distance;
    runtime::Scene scene;
    scene.view = runtime::to_d3d(camera.view);
    scene.view.m[3][2] += distance - first_distance;
    scene.projection =
        projection(orbit.distance == 1 && reach == 0 ? camera.near_depth : distance / 64,
                   distance + first_distance + reach, static_cast<float>(width), static_cast<float>(height));
    scene.ambient = model.ambient;
    for (const first_view::Light& light : first_view::lights) {
        const pack::Float3 toward = first_view::toward(light, orbit.angles);
        D3DLIGHT9& added = scene.lights.emplace_back();
        added.Type = D3DLIGHT_DIRECTIONAL;
        added.Diffuse = added.Specular = {light.color[0], light.color[1], light.color[2], 1};
        added.Direction = {-toward[0], -toward[1], -toward[2]};
    }
    return scene;
}

void clear_picture(IDirect3DDevice9& device) {
    const auto [red, green, blue] = first_view::background;
    check(device.Clear(0, nullptr, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER, D3DCOLOR_XRGB(red, green, blue), 1, 0),
          "clear the picture");
}

} // namespace meshc::view
