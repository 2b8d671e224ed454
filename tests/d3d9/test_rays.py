"""The ray cast gives what a loop of Wine's D3DXIntersectTri does."""

import json

import numpy as np
from d3d9 import wine
from support import MeshcTest, ball, cube, mqo, mqo_object


def terraces(side):
    """A grid whose heights are quarters. D3DX's floats are exact for a ray to it along Y."""
    points = [(x, (x * 3 + z * z) % 4 / 4, -z) for x in range(side) for z in range(side)]
    cells = [at for at in range(side * (side - 1)) if (at + 1) % side]
    return mqo_object("ground", points, [(at, at + 1, at + side + 1, at + side) for at in cells])


class RayTest(MeshcTest):
    def cast(self, rays):
        """For each (origin, direction), our hit and D3DX's on out.meshpack. A miss is empty."""
        np.savetxt(self.folder / "rays.txt", np.reshape(rays, (-1, 6)), "%.9g")
        done = wine.run("cast_rays.exe", "out.meshpack", "compare", "rays.txt", cwd=self.folder)
        self.assertEqual(done.returncode, 0, done.stderr)
        hits = [json.loads(line) for line in done.stdout.splitlines()]
        self.assertEqual(len(hits), len(rays))
        return hits

    def test_seeded_rays_hit_the_same_places(self):
        model = mqo(ball(material=lambda ring, step: ring % 2), cube(size=0.5, at=(1, 0, 0)), materials=['"a"', '"b"'])
        random = np.random.default_rng(17)
        for scale, shift, options in (
            (1, 0, []),
            (1e-5, 0, ["--primitive", "strip", "--right-handed"]),
            (1e8, 0, ["--layout", "compact", "--flip-winding"]),
            (1, 20_000, ["--no-index"]),
        ):
            with self.subTest(scale=scale, shift=shift):
                pack = self.build(model, "--scale", scale, "--move", f"{shift},0,0", *options)
                origins, targets = random.uniform(-2, 2, (400, 3)), random.uniform(-1.3, 1.3, (400, 3))
                hits = self.cast(np.hstack([origins * scale + (shift, 0, 0), (targets - origins) * scale]))
                self.assertTrue(100 < sum(bool(ours) for ours, _ in hits) < 390)
                for ours, theirs in hits:
                    self.assertEqual(bool(ours), bool(theirs))
                    for key, value in theirs.items():
                        self.assertAlmostEqual(ours[key], value, delta=1e-3, msg=key)
                    if ours:
                        self.assertEqual(ours["material"], pack.parts[ours["part"]].material)

    def test_rays_through_the_edges_and_vertices_of_the_ground(self):
        self.build(mqo(terraces(9)))
        halves = np.arange(-1, 18) / 2
        # Those from a height of a quarter start above, on or below the ground.
        hits = self.cast([(x, y, z, 0, -2, 0) for y in (5, 0.25) for x in halves for z in halves])
        self.assertEqual(sum(bool(ours) for ours, _ in hits[: len(halves) ** 2]), 17 * 17)
        self.assertIn(0, [ours.get("distance") for ours, _ in hits])
        for ours, theirs in hits:
            self.assertEqual({key: ours[key] for key in theirs}, theirs)
            self.assertEqual(bool(ours), bool(theirs))

    def test_no_ray_falls_through_the_ground_at_direct3ds_precision(self):
        self.build(mqo(terraces(33)), "--scale", 0.37, "--move", "50,0,-7")
        done = wine.run("single_precision_rays.exe", "out.meshpack", cwd=self.folder)
        self.assertEqual((done.returncode, done.stdout), (0, "0\n"))

    def test_a_hit_in_a_bundle_has_the_sources_material_number(self):
        for name in "ab":
            self.write(f"in/{name}.mqo", mqo(ball(material=lambda ring, step: 1), materials=['"unused"', '"used"']))
        self.meshc("build", "in", "--bundle", "-o", "out.meshpack", "--keep-materials", "--right-handed")
        [(hit, _)] = self.cast([(0.01, 5, 0.02, 0, -1, 0)])
        self.assertEqual((hit["material"], hit["subset"]), (3, 1))
        self.assertGreater(hit["normal"][1], 0.9)
