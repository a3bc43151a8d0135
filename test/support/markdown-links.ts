// Follows the relative links of Markdown files, as GitHub would.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { marked, type Token, type Tokens } from "marked";

function tokensOf(file: string): Token[] {
  const tokens: Token[] = [];
  void marked.walkTokens(marked.lexer(readFileSync(file, "utf8")), (token) => void tokens.push(token));
  return tokens;
}

const isHeading = (token: Token): token is Tokens.Heading => token.type === "heading";
const isLink = (token: Token): token is Tokens.Link | Tokens.Image => token.type === "link" || token.type === "image";

/** A repeated heading gets a number, from its second use on. */
function anchorsOf(tokens: readonly Token[]): string[] {
  const slugs = tokens.filter(isHeading).map(({ text }) =>
    text
      .toLowerCase()
      .replace(/\]\([^)]*\)|[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, position) => {
    const earlier = slugs.slice(0, position).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

/** `PAGE: LINK` for each link in the folder's pages that leads to no file or heading inside the folder. */
export function brokenLinks(folder: string): string[] {
  const pages = new Map(
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((file) => file.endsWith(".md"))
      .sort()
      .map((page) => [page, tokensOf(path.join(folder, page))]),
  );

  function resolves(page: string, href: string): boolean {
    const [file, anchor] = decodeURIComponent(href).split("#");
    const target = file ? path.join(path.dirname(page), file) : page;
    if (file?.startsWith("/") || target.startsWith("..") || !existsSync(path.join(folder, target))) return false;
    const tokens = pages.get(target);
    return !anchor || !tokens || anchorsOf(tokens).includes(anchor);
  }

  return [...pages].flatMap(([page, tokens]) =>
    tokens
      .filter(isLink)
      .filter(({ href }) => !URL.canParse(href) && !resolves(page, href))
      .map(({ href }) => `${page}: ${href}`),
  );
}
