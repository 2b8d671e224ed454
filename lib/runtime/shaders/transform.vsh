// Takes the position r0, the normal r1 and the tangent r10 into world space, and projects the position.
mov r7, WORLD_X
mov r8, WORLD_Y
mov r9, WORLD_Z
dp4 r2.x, r0, r7
dp4 r2.y, r0, r8
dp4 r2.z, r0, r9
dp4 r2.w, r0, WORLD_W
rcp r3.w, r2.w
mul r0, r2, r3.w

// Table fog reads the projected W, so the world matrix must not scale it. Its sign stays, for clipping.
max r3.w, r3.w, -r3.w
mul r2, r2, r3.w
m4x4 oPos, r2, c0

// The normal goes by the cofactors, which suits any scale. r2.w is -1 if the matrix mirrors, and c22.z for a back face.
crs r3.xyz, r8, r9
dp3 r2.x, r1, r3
dp3 r2.w, r7, r3
crs r3.xyz, r9, r7
dp3 r2.y, r1, r3
crs r3.xyz, r7, r8
dp3 r2.z, r1, r3
sge r2.w, r2.w, c23.x
mad r2.w, r2.w, c23.z, -c23.y
mul r2.w, r2.w, c22.z
mul r2.xyz, r2, r2.w
nrm r1.xyz, r2

#ifdef MAPS
// The frame is made orthogonal. A back face has all three vectors negated.
dp3 r2.x, r10, r7
dp3 r2.y, r10, r8
dp3 r2.z, r10, r9
dp3 r3.x, r2, r1
mad r2.xyz, r1, -r3.x, r2
mul r2.xyz, r2, c22.z
nrm r3.xyz, r2
crs r4.xyz, r1, r3
mul r2.w, r2.w, r10.w
mov oT3.xyz, r3
mul oT4.xyz, r4, r2.w
mov oT5.xyz, r1
#endif
