// Prints, as JSON, the errors that Khronos's validator finds in each GLB file named on the command line.
const fs = require("fs");
const validator = require("gltf-validator");

async function main(paths) {
  const errors = {};
  for (const path of paths) {
    const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(path)));
    errors[path] = report.issues.messages.filter((message) => message.severity === 0);
  }
  console.log(JSON.stringify(errors));
}

main(process.argv.slice(2));
