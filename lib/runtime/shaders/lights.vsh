// Lights the position r0 with the normal r1, seen along r4. r5 sums the diffuse light and r6 the specular.
// r11 gathers what distance, range and cone leave of each light, with the last light's in x.
mov r5, c22.y
mov r6, c23.x
mov r11, c23.x
loop aL, i0
    // r2 points at the light, and r3 is (1, distance, its square).
    mad r7.xyz, -r0, c0[aL].w, c0[aL]
    dp3 r3.z, r7, r7
    rsq r3.x, r3.z
    mul r2.xyz, r7, r3.x
    mul r3.y, r3.z, r3.x
    mov r3.x, c23.y

    dp3 r10.x, r3, c1[aL]
    rcp r10.x, r10.x
    sge r10.y, c1[aL].w, r3.y
    mul r10.x, r10.x, r10.y
    dp3 r8.y, r2, c2[aL]
    add r8.y, r8.y, c2[aL].w
    min r8.xy, r8.y, c23.y
    mov r8.w, c3[aL].w
    lit r9, r8
    mov r11.yzw, r11.xxyz
    mul r11.x, r10.x, r9.z

#ifndef MAPS
    // Lambert's term and Blinn's. `lit` would stop the power at 128.
    add r7.xyz, r2, r4
    nrm r9.xyz, r7
    dp3 r8.x, r1, r2
    dp3 r8.y, r1, r9
    slt r9.xy, c23.x, r8
    max r8.xy, r8, c23.x
    pow r9.z, r8.y, c20.w
    mul r9.z, r9.z, r9.x
    mul r8.y, r9.z, r9.y
    mul r8.xy, r8, r11.x
    mad r5.xyz, r8.x, c3[aL], r5
    mad r6.xyz, r8.y, c4[aL], r6
#endif
endloop
