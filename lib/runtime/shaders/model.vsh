// The built-in vertex shader. It lights as fixed function does, and leaves pixels to the texture stages. With MAPS it
// leaves the lights' directions and colours to maps.psh.
// It is assembled plain, with INSTANCED and with CHARACTER, each with and without MAPS; `./dev shaders` writes the
// headers beside it. shader_constants.h says what each constant holds. An input that a part lacks is fed zeros.
// Write `add d, a, -b` for `sub`: Wine's assembler would give it an opcode that no vertex shader may have.
vs_2_0
def c23, 0, 1, 2, 3

dcl_position0 v0
dcl_normal0 v1
dcl_color0 v2
dcl_texcoord0 v3
dcl_position1 v4
dcl_normal1 v5

#ifdef CHARACTER
dcl_blendweight v6
dcl_blendindices v7
dcl_position2 v8
dcl_normal2 v9
dcl_position3 v10
dcl_normal3 v11
dcl_position4 v12
dcl_normal4 v13
#ifndef MAPS
dcl_position5 v14
dcl_normal5 v15
#endif
#endif

#ifdef INSTANCED
dcl_texcoord1 v6
dcl_texcoord2 v7
dcl_texcoord3 v8
dcl_texcoord4 v9
dcl_texcoord5 v10
#define WORLD_X v6
#define WORLD_Y v7
#define WORLD_Z v8
#define WORLD_W v9
#define TINT v10
#define BLEND v10.w
#else
#define WORLD_X c4
#define WORLD_Y c5
#define WORLD_Z c6
#define WORLD_W c241
#define TINT c242
#define BLEND c22.x
#endif

#ifdef MAPS
#ifndef CHARACTER
dcl_texcoord6 v11
dcl_texcoord7 v12
dcl_texcoord8 v13
#endif
dcl_tangent0 v14
dcl_binormal0 v15
#endif

// r0 is the position and r1 the normal: restored, and blended towards the next level.
mul r0, v0, c7
add r0, r0, c8
mul r2, v4, c9
add r2, r2, c10
add r2, r2, -r0
mad r0.xyz, r2, BLEND, r0
mov r0.w, c23.y
mul r1, v1, c11
add r1, r1, c12
mul r2, v5, c13
add r2, r2, c14
add r2, r2, -r1
mad r1, r2, BLEND, r1

#ifdef MAPS
// r10 is the tangent, with the binormal's sign in w. A binormal that is fed as zeros leaves the sign alone.
mul r10, v14, c251
add r10, r10, c252
mul r2, v15, c253
add r2, r2, c254
crs r3.xyz, r1, r10
dp3 r2.w, r2, r3
sge r2.w, r2.w, c23.x
mad r2.w, r2.w, c23.z, -c23.y
mul r10.w, r10.w, r2.w
#endif

#ifdef CHARACTER
#include "character.vsh"
#endif
#include "transform.vsh"

// r4 points at the eye.
add r2.xyz, c20, -r0
nrm r4.xyz, r2
#ifdef MAPS
mov oT6.xyz, r2
#endif

// Fog is a linear term times an exponential one, of the depth or the distance. A mode needs only one of them.
dp3 r3.x, r2, r4
dp4 r3.y, r0, c249
max r3.y, r3.y, -r3.y
add r3.x, r3.x, -r3.y
mad r3.x, r3.x, c255.x, r3.y
mad r3.y, r3.x, c250.x, c250.y
mad r3.z, r3.x, c250.w, c250.z
mul r3.z, r3.z, r3.x
exp r3.z, r3.z
mul r3.y, r3.y, r3.z
max r3.y, r3.y, c23.x
min oFog, r3.y, c23.y

#include "lights.vsh"

// r2 is the diffuse colour. r3 is the light that does not depend on the normal: the ambient, which the vertex colour
// tints, and the emissive.
mul r2, v2, c15
add r2, r2, c16
dp4 r3.x, r11, c246
dp4 r3.y, r11, c247
dp4 r3.z, r11, c248
add r3.xyz, r3, c21
add r3.xyz, r3, -c243
mul r7, v2, c244
add r7, r7, c245
mad r3.xyz, r3, r7, c243

dp4 r7.x, v3, c17
dp4 r7.y, v3, c18
add r7.xy, r7, c19
mov r8, TINT
mov oD0.w, r2.w

#ifndef MAPS
mad r2.xyz, r2, r5, r3
min r2.xyz, r2, c23.y
mul oD0.xyz, r2, r8
mul oD1, r6, r8
mov oT0.xy, r7
#else
// A colour output stops at 1, so what the tint has above 1 goes into the light.
mov oD0.xyz, r8
max r8, r8, c23.y
mul oT2.xyz, r2, r8
mul oD1.xyz, r3, r8
mov oD1.w, c23.y
mov oT7, r11

// The second pair of each output is reversed, since a pixel shader can swizzle only so.
#ifdef CHARACTER
mov oT0, r7.xyyx
mov oT1, r7.xyyx
#else
mov r9, v3
mad r2, r9, c234.z, v11
dp4 r3.x, r2, c232
dp4 r3.y, r2, c233
mad r2, r9, c237.z, v12
dp4 r3.w, r2, c235
dp4 r3.z, r2, c236
add r3.xy, r3, c234
add r3.zw, r3, c237.xxyx
mov oT1, r3
mad r2, r9, c240.z, v13
dp4 r7.w, r2, c238
dp4 r7.z, r2, c239
add r7.zw, r7, c240.xxyx
mov oT0, r7
#endif
#endif
