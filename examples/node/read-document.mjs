// Prints each line of an image or a document, with its page and its place:
//     node examples/node/read-document.mjs examples/receipt.png
// In a project of your own, import from "pipeocr".
import { OcrError, Pool } from "../../host_protocol/node/src/index.js";

const pool = new Pool();
try {
  for (const path of process.argv.slice(2)) {
    for await (const page of pool.pages(path)) {
      for (const line of page.blocks.flatMap((block) => block.lines)) {
        const [x, y] = line.quad[0];
        console.log(`page ${page.page + 1} at ${x},${y}: ${line.text}`);
      }
    }
  }
} catch (error) {
  if (!(error instanceof OcrError)) throw error;
  console.error(`${error.code}: ${error.message}`);
  process.exitCode = 1;
} finally {
  await pool.close();
}
