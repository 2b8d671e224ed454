// The built-in vertex shader. It lights as fixed function does, and leaves pixels to the texture stages.
// It is assembled plain, with INSTANCED and with CHARACTER; `./dev shaders` writes the headers beside it.
// shader_inputs.h says what each constant holds. An input that a part lacks is fed zeros.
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
dcl_position5 v14
dcl_normal5 v15
#endif

// r0 is the position and r1 the normal: restored, and blended towards the next level by r11.x.
#ifdef INSTANCED
dcl_texcoord1 v6
dcl_texcoord2 v7
dcl_texcoord3 v8
dcl_texcoord4 v9
mov r11, v9
#else
mov r11, c22
#endif
mul r0, v0, c7
add r0, r0, c8
mul r2, v4, c9
add r2, r2, c10
add r2, r2, -r0
mad r0.xyz, r2, r11.x, r0
mov r0.w, c23.y
mul r1, v1, c11
add r1, r1, c12
mul r2, v5, c13
add r2, r2, c14
add r2, r2, -r1
mad r1, r2, r11.x, r1

#ifdef CHARACTER
#include "character.vsh"
#endif
mov r7, c4
mov r8, c5
mov r9, c6
#include "transform.vsh"
#ifdef INSTANCED
mov r7, v6
mov r8, v7
mov r9, v8
#include "transform.vsh"
#endif
m4x4 oPos, r0, c0

// r5 sums the diffuse light and r6 the specular. r4 points at the eye.
add r2.xyz, c20, -r0
nrm r4.xyz, r2
mov r5, c22.y
mov r6, c23.x
loop aL, i0
    // r2 points at the light, and r3 is (1, distance, its square).
    mad r7.xyz, -r0, c0[aL].w, c0[aL]
    dp3 r3.z, r7, r7
    rsq r3.x, r3.z
    mul r2.xyz, r7, r3.x
    mul r3.y, r3.z, r3.x
    mov r3.x, c23.y
    // r10.x is what distance, range and a spotlight's cone leave of it.
    dp3 r10.x, r3, c1[aL]
    rcp r10.x, r10.x
    sge r10.y, c1[aL].w, r3.y
    mul r10.x, r10.x, r10.y
    dp3 r8.y, r2, c2[aL]
    add r8.y, r8.y, c2[aL].w
    min r8.xy, r8.y, c23.y
    mov r8.w, c3[aL].w
    lit r9, r8
    mul r10.x, r10.x, r9.z
    // Lambert's term and Blinn's.
    add r7.xyz, r2, r4
    nrm r9.xyz, r7
    dp3 r8.x, r1, r2
    dp3 r8.y, r1, r9
    mov r8.w, c20.w
    lit r9, r8
    mul r9, r9, r10.x
    mad r5.xyz, r9.y, c3[aL], r5
    mad r6.xyz, r9.z, c4[aL], r6
endloop

mul r2, v2, c15
add r2, r2, c16
mad oD0.xyz, r2, r5, c21
mov oD0.w, r2.w
mov oD1, r6
mov oFog, c23.y // Left unwritten, it would turn the part to solid fog.
dp4 r2.x, v3, c17
dp4 r2.y, v3, c18
add oT0.xy, r2, c19
