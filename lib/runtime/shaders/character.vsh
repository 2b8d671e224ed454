// Adds four morphs to the position r0 and the normal r1, then skins them with four bones. With MAPS, the tangent r10
// takes the fourth morph's inputs, and is skinned too.
// character.cpp says what each constant holds.
mad r0.xyz, v8, c44.x, r0
mad r1.xyz, v9, c44.x, r1
mad r0.xyz, v10, c44.y, r0
mad r1.xyz, v11, c44.y, r1
mad r0.xyz, v12, c44.z, r0
mad r1.xyz, v13, c44.z, r1
#ifndef MAPS
mad r0.xyz, v14, c44.w, r0
mad r1.xyz, v15, c44.w, r1
#endif

// r2 is the weights, with the one that a layout may leave out.
mul r2, v6, c45
add r2, r2, c46
dp4 r3.x, r2, c23.y
add r3.x, c23.y, -r3.x
mad r2, r3.x, c47, r2
mul r3, v7, c48
mova a0, r3
mul r7, c49[a0.x], r2.x
mul r8, c50[a0.x], r2.x
mul r9, c51[a0.x], r2.x
mad r7, c49[a0.y], r2.y, r7
mad r8, c50[a0.y], r2.y, r8
mad r9, c51[a0.y], r2.y, r9
mad r7, c49[a0.z], r2.z, r7
mad r8, c50[a0.z], r2.z, r8
mad r9, c51[a0.z], r2.z, r9
mad r7, c49[a0.w], r2.w, r7
mad r8, c50[a0.w], r2.w, r8
mad r9, c51[a0.w], r2.w, r9
dp4 r2.x, r0, r7
dp4 r2.y, r0, r8
dp4 r2.z, r0, r9
mov r0.xyz, r2
dp3 r2.x, r1, r7
dp3 r2.y, r1, r8
dp3 r2.z, r1, r9
mov r1.xyz, r2
#ifdef MAPS
dp3 r2.x, r10, r7
dp3 r2.y, r10, r8
dp3 r2.z, r10, r9
mov r10.xyz, r2
#endif
