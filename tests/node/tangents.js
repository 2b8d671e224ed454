// Reads the flat positions, normals and UVs of triangle corners as JSON, and prints MikkTSpace's tangents.
const fs = require("fs");
const { generateTangents } = require("mikktspace");

const arrays = JSON.parse(fs.readFileSync(0, "utf8")).map((values) => new Float32Array(values));
console.log(JSON.stringify(Array.from(generateTangents(...arrays))));
