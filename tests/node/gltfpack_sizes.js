// Prints, as JSON, the size of what `gltfpack -cc` makes of each GLB file named on the command line.
const fs = require("fs");
const { pathToFileURL } = require("url");

async function main(paths) {
  const { pack } = await import(pathToFileURL(require.resolve("gltfpack")));
  const sizes = [];
  for (const path of paths) {
    const files = { read: (name) => fs.readFileSync(name), write: (name, data) => sizes.push(data.length) };
    await pack(["-i", path, "-o", "out.glb", "-cc"], files);
  }
  console.log(JSON.stringify(sizes));
}

main(process.argv.slice(2));
