#include "cli/meshview/camera.h"

#include "cli/meshview/errors.h"

#include <algorithm>

namespace meshc::view {
namespace {

namespace first_view = pack::first_view;

/// Once the camera zooms or other objects surround the model, the near plane is at this fraction of the distance.
constexpr float close_near_plane_ratio = 1.0F / 64;

/// The square of the first view fills the viewport's shorter side.
D3DMATRIX perspective(float near_depth, float far_depth, float width, float height) {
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

D3DLIGHT9 directional_light(const first_view::Light& source, first_view::Angles angles) {
    const pack::Float3 to_light = first_view::toward(source, angles);
    const D3DCOLORVALUE color = {source.color[0], source.color[1], source.color[2], 1};
    D3DLIGHT9 light{};
    light.Type = D3DLIGHT_DIRECTIONAL;
    light.Diffuse = color;
    light.Specular = color;
    light.Direction = {-to_light[0], -to_light[1], -to_light[2]};
    return light;
}

} // namespace

runtime::Scene first_scene(const pack::Model& model, UINT width, UINT height, const Orbit& orbit, float scene_radius) {
    const first_view::Camera camera = first_view::camera(model, orbit.angles);
    const float first_distance = camera.far_depth / 2; // The first view's far plane is twice as far as the model.
    const float distance = first_distance * orbit.distance;
    const bool keeps_first_framing = orbit.distance == 1 && scene_radius == 0;
    const float near_depth = keeps_first_framing ? camera.near_depth : distance * close_near_plane_ratio;
    const float far_depth = distance + first_distance + scene_radius;

    runtime::Scene scene;
    scene.view = runtime::to_d3d(camera.view);
    scene.view.m[3][2] += distance - first_distance;
    scene.projection = perspective(near_depth, far_depth, static_cast<float>(width), static_cast<float>(height));
    scene.ambient = model.ambient;
    for (const first_view::Light& light : first_view::lights)
        scene.lights.push_back(directional_light(light, orbit.angles));
    return scene;
}

void clear_frame(IDirect3DDevice9& device) {
    const auto [red, green, blue] = first_view::background;
    const D3DCOLOR background = D3DCOLOR_XRGB(red, green, blue);
    check(device.Clear(0, nullptr, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER, background, 1, 0), "clear the picture");
}

} // namespace meshc::view
