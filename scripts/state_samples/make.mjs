// Writes tests/states/*.jsonl: the same four invented pages in each format, encoded by the frameworks' own libraries.
// The scripts around what they encode are spelt as the frameworks spell them.
//
//     cd scripts/state_samples && npm install --legacy-peer-deps && npm start

import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";

import { TransferState, makeStateKey } from "@angular/core";
import { InMemoryCache } from "@apollo/client/cache";
import nuxtDevalue from "@nuxt/devalue";
import { QueryClient, dehydrate } from "@tanstack/query-core";
import * as devalue from "devalue";
import * as devalue5 from "devalue5";
import { parse as gql } from "graphql";
import { createElement as h } from "react";
import { registerClientReference, renderToReadableStream } from "react-server-dom-webpack/server.edge";
import { encode } from "turbo-stream";

const TITLES = ["Alder stool", "Birch ladder", "Cedar bench", "Elm spoon"];
const TOWNS = ["Tromsø", "Tartu", "Ghent", "Turin"];
const VOICES = ["Ann Berg", "Bo Lind", "Cy Moor", "Di Nash", "Ed Oram", "Flo Pike"];

const piece = (n) => ({
  id: 4100 + n * 7,
  title: TITLES[n],
  sku: `YD-${210 + n * 13}`,
  price: `$${12 + n * 9}.50`,
  weight: 0.25 + n,
  added: new Date(Date.UTC(2024, n, 3 + n)),
  warranty: `${n + 2} years & "more" </b>`,
  maker: { id: 70 + n, name: `${TOWNS[n]} Woodworks 🪵`, town: TOWNS[n] },
  discount: null,
});
const reviews = (n) =>
  VOICES.slice(0, 3 + n).map((author, at) => ({
    id: 900 - n * 10 - at,
    author,
    stars: 1 + ((n + at * 2) % 5),
    comment: `It has stood ${n * 6 + at + 2} winters.`,
  }));
/** The maker refers back to the piece, as an ORM's objects do. */
const circular = (n) => {
  const own = piece(n);
  own.maker.latest = own;
  return own;
};

const hash = (key) => createHash("sha1").update(key).digest();
const safe = (json) => json.replaceAll("<", "\\u003C");
const json = (value) => safe(JSON.stringify(value));
const script = (code, attributes = "") => `<script${attributes && ` ${attributes}`}>${code}</script>`;
const data = (code, attributes) => script(code, `type="application/json" ${attributes}`);
const cut = (whole, size) => whole.match(new RegExp(`[^]{1,${size}}`, "g"));
const plumbing = (n) => ({ config: { release: `r${n}` }, messages: { cart: { add: `Add no. ${n}` } } });

class Reactive {
  constructor(value) {
    this.value = value;
  }
}

async function flight(n) {
  const client = (name) => registerClientReference(() => {}, `file:///${name}`, "default");
  const names = ["Router", "Buy", "Review", "Story"];
  const [Router, Buy, Review, Story] = names.map(client);
  const manifest = Object.fromEntries(
    names.map((name, id) => [`file:///${name}#default`, { id, chunks: [`${id}`, `${n}${id}.js`], name: "default" }]),
  );
  const own = circular(n);
  const Reviews = async () => (await reviews(n)).map((review) => h(Review, { key: review.id, ...review }));
  const page = h(
    "main",
    { className: "piece" },
    h("h1", null, own.title),
    // A text of 1,024 characters or more is a row of its own, which is counted in bytes.
    h(Story, { story: `$${n} å\t${"ø\n".repeat(512)}`, about: own }),
    h(Buy, { piece: own, stock: Promise.resolve(BigInt(40 + n)), onSale: undefined }),
    h(Reviews),
  );
  const root = { b: `build${n}`, f: [[h(Router, { parallelRouterKey: "children", segmentPath: [`p${n}`] }, page)]] };
  const rows = await text(renderToReadableStream(root, manifest));
  const pushes = cut(rows, 401 + n).map((chunk) => script(`self.__next_f.push(${json([1, chunk])})`));
  return script("(self.__next_f=self.__next_f||[]).push([0])") + pushes.join("");
}

const nextData = (n, pageProps) =>
  data(json({ props: { pageProps, __N_SSP: true }, query: { id: `q${n}` }, buildId: `b${n}` }), 'id="__NEXT_DATA__"');

function sveltekit(n, uneval, resolve) {
  const later = Symbol.for("later");
  const replacer = (value, js) => value.kind === later && (js ? js`__sveltekit_1x.defer(1)` : "__sveltekit_1x.defer(1)");
  const node = { type: "data", data: { piece: circular(n), reviews: { kind: later } }, uses: { params: ["id"] } };
  const start = `{
    __sveltekit_1x = { base: new URL(".", location).pathname.slice(0, -1) };
    const element = document.currentScript.parentElement;
    const data = [null,${uneval(node, replacer)}];
    Promise.all([import("./start.js"), import("./app.js")]).then(([kit, app]) => {
      kit.start(app, element, { node_ids: [0, ${n + 2}], data, form: null, error: null });
    });
  }`;
  return script(start) + script(`__sveltekit_1x.resolve(${resolve(reviews(n))})`);
}

function transferState(n, response) {
  const state = new TransferState();
  const answers = { [`pieces/${piece(n).id}`]: piece(n), [`pieces/${piece(n).id}/reviews`]: reviews(n) };
  for (const [path, body] of Object.entries({ ...answers, "pieces/count": { all: 4, sold: 0 } })) {
    state.set(makeStateKey(`${hash(path).readUInt32BE()}`), response(body, `https://yard.example/api/${path}`));
  }
  state.set(makeStateKey("__nghData__"), [{ t: { [n]: `t${n}` } }]);
  return state.toJson();
}

const FORMATS = {
  "next-flight": flight,
  "next-query": (n) => {
    const client = new QueryClient();
    const entries = [[["piece", piece(n).id], piece(n)], [["reviews", { of: n }], reviews(n)]];
    for (const [key, value] of n % 2 ? entries.reverse() : entries) client.setQueryData(key, value, { updatedAt: n });
    const state = dehydrate(client);
    state.queries.forEach((query) => (query.dehydratedAt = n));
    client.clear();
    return nextData(n, { dehydratedState: state, ...plumbing(n) });
  },
  "next-keyed": (n) => {
    const keyed = (items) => Object.fromEntries(items.map(({ id, ...rest }) => [id, rest]));
    const pieces = keyed([piece(n), ...(n % 2 ? [piece((n + 1) % 4), piece((n + 2) % 4)] : [])]);
    const store = { pieces, reviews: { ids: reviews(n).map(({ id }) => id), entities: keyed(reviews(n)) } };
    return nextData(n, { store, ...plumbing(n) });
  },
  nuxt2: (n) => {
    const state = { layout: `l${n}`, data: [{ piece: circular(n) }], state: { reviews: reviews(n) }, routePath: `/${n}` };
    return script(`window.__NUXT__=${nuxtDevalue({ ...state, ...plumbing(n) })};`);
  },
  nuxt3: (n) => {
    const answers = { [`$f${hash(`${n}`).toString("base64url")}`]: circular(n), [`reviews-${n}`]: new Set(reviews(n)) };
    const payload = new Reactive({ data: new Reactive(answers), state: {}, path: `/${n}`, prerenderedAt: 17e11 + n });
    const code = devalue.stringify(payload, { ShallowReactive: (own) => own instanceof Reactive && own.value });
    const config = `window.__NUXT__={};window.__NUXT__.config={public:{},app:{buildId:"b${n}"}}`;
    return data(code, 'data-nuxt-data="nuxt-app" id="__NUXT_DATA__"') + script(config);
  },
  sveltekit: (n) => sveltekit(n, devalue.uneval, (value) => `1, () => ${devalue.uneval([value])}`),
  "sveltekit-older": (n) => sveltekit(n, devalue5.uneval, (value) => devalue5.uneval({ id: 1, data: value })),
  "sveltekit-fetched": (n) =>
    Object.entries({ "": piece(n), "/reviews": reviews(n) })
      .map(([part, body]) => [`/api/pieces/${piece(n).id}${part}`, json({ status: 200, body: JSON.stringify(body) })])
      .map(([url, code]) => data(code, `data-sveltekit-fetched data-url="${url}"`))
      .join(""),
  "react-router": async (n) => {
    const loaded = { piece: circular(n), reviews: Promise.resolve(reviews(n)) };
    const lines = await text(encode({ loaderData: { root: plumbing(n), "routes/$id": loaded }, errors: null }));
    const enqueue = (chunk) => script(`window.__reactRouterContext.streamController.enqueue(${json(chunk)});`);
    return script(`window.__reactRouterContext = {"basename":"/${n}"};`) + cut(lines, 300).map(enqueue).join("");
  },
  apollo: (n) => {
    const query = gql(`query($id: ID) { piece(id: $id) {
      id title sku price(currency: "USD") weight added warranty maker { id name town latest { id } }
      reviews(first: 9, of: $id) { id author stars comment } } }`);
    const [cache, own, typed] = [new InMemoryCache(), piece(n), (__typename) => (rest) => ({ __typename, ...rest })];
    const maker = typed("Maker")({ ...own.maker, latest: typed("Piece")({ id: own.id }) });
    const whole = typed("Piece")({ ...own, maker, reviews: reviews(n).map(typed("Review")) });
    cache.writeQuery({ query, variables: { id: own.id }, data: { piece: whole } });
    return script(`window.__APOLLO_STATE__=${json(cache.extract())};`);
  },
  angular: (n) => data(transferState(n, (b, u) => ({ b, h: {}, s: 200, st: "OK", u, rt: "json" })), 'id="ng-state"'),
  "angular-older": (n) => {
    const entities = { "&": "&a;", '"': "&q;", "'": "&s;", "<": "&l;", ">": "&g;" };
    const state = JSON.stringify(JSON.parse(transferState(n, (body, url) => ({ body, headers: {}, url }))));
    return data(state.replace(/[&"'<>]/g, (sign) => entities[sign]), 'id="serverApp-state"');
  },
};

for (const [format, scripts] of Object.entries(FORMATS)) {
  let lines = "";
  for (const [n, title] of TITLES.entries()) {
    const html = `<!doctype html><title>The Yard</title><main><h1>${title}</h1></main>${await scripts(n)}`;
    lines += `${JSON.stringify({ url: `https://yard.example/piece/${n}`, html })}\n`;
  }
  writeFileSync(new URL(`../../tests/states/${format}.jsonl`, import.meta.url), lines);
}
