// One auction from start to payment, against `outcry serve --test`.
import assert from "node:assert/strict";
import createClient from "openapi-fetch";
import type { paths } from "./outcry.js";

const hour = 3_600_000;

function connect(credential: string | undefined) {
  return createClient<paths>({ baseUrl: process.env.OUTCRY_URL, headers: { Authorization: `Bearer ${credential}` } });
}

function must<T>(reply: { data?: T; error?: unknown }): T {
  assert.ok(reply.data, JSON.stringify(reply.error));
  return reply.data;
}

const host = connect(process.env.OUTCRY_API_KEY);

const { id, server_time } = must(
  await host.POST("/v1/auctions", {
    body: {
      title: "Brass telescope",
      seller_id: "seller-1",
      starting_price: 1000,
      ends_at: new Date(Date.now() + hour).toISOString(),
    },
  }),
);
const path = { id };
console.log(`opened ${id} at ${server_time}`);

// A bidder's browser holds a token, never the key.
async function bid(bidder_id: string, max_amount: number) {
  const { token } = must(await host.POST("/v1/tokens", { body: { bidder_id } }));
  return connect(token).POST("/v1/auctions/{id}/bids", {
    params: { path, header: { "Idempotency-Key": crypto.randomUUID() } },
    body: { max_amount },
  });
}

assert.equal(must(await bid("ann", 5000)).price, 1000);
assert.equal(must(await bid("bob", 3000)).leading, false);
assert.equal((await bid("bob", 3000)).error?.code, "BID_TOO_LOW");

must(await host.POST("/v1/test/clock", { body: { advance_ms: 2 * hour } }));
const paid = must(await host.POST("/v1/auctions/{id}/offer/pay", { params: { path }, body: { bidder_id: "ann" } }));
console.log(`${paid.status}: ${paid.settlement?.buyer_id} paid ${paid.settlement?.price}`);
