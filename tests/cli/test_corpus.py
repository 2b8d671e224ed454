"""Other people's real models, which are kept outside the repository."""

import unittest

from support import CORPUS, MeshcTest


@unittest.skipUnless(CORPUS.is_dir(), "there is no corpus of real models beside the checkout")
class CorpusTest(MeshcTest):
    def test_every_model_compiles_and_verifies(self):
        models = [path for path in sorted(CORPUS.rglob("*")) if path.suffix.lower() in (".mqo", ".mqoz")]
        self.assertGreater(len(models), 100)
        for model in models:
            with self.subTest(model.name):
                self.meshc("build", model, "-o", "out.meshpack", "--lod", "auto")
                self.meshc("verify", "out.meshpack")
