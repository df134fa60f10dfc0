// Takes a file from the share sheet and keeps it on the device until the home page picks it up.
// Shared text and links go on to the server, which fills in the form.

/** @typedef {Event & {request: Request, respondWith(response: Promise<Response>): void}} FetchEvent */

self.addEventListener("fetch", (event) => {
  const fetchEvent = /** @type {FetchEvent} */ (event);
  if (fetchEvent.request.method === "POST") fetchEvent.respondWith(receive(fetchEvent.request));
});

/** @param {Request} request */
async function receive(request) {
  const form = await request.formData();
  const file = form.get("file");
  if (!(file instanceof File && file.size > 0)) return fetch(request.url, { method: "POST", body: form });
  await (await caches.open("share")).put("/-/share", new Response(form));
  return Response.redirect("/?shared", 303);
}
