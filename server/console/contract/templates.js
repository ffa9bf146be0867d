// Jobs to start from. docs/contracts.md describes each key.

const BOOKS = { ask: true, reserve: true, share_name: true };
const HAGGLES = { ...BOOKS, negotiate: true };

/** @type {[string, Contract][]} */
export const TEMPLATES = [
  [
    "Book a table",
    {
      goal: "restaurant.reservation",
      language: "en",
      input: { name: "Alex Morgan", date: "tomorrow", time: "19:00", partySize: 2 },
      require: { date: true, time: true, partySize: true, confirmed: true },
      constraints: { time: { gte: "19:00", lte: "20:30" } },
      permissions: BOOKS,
    },
  ],
  [
    "Book a hotel room",
    {
      goal: "hotel.reservation",
      language: "en",
      input: { name: "Alex Morgan", date: "next Friday" },
      require: { date: true, price: true, reference: true, confirmed: true },
      constraints: { price: { lte: "$200" } },
      permissions: HAGGLES,
    },
  ],
  [
    "Place an order",
    {
      goal: "shop.order",
      language: "en",
      input: { name: "Alex Morgan", item: "printer paper", quantity: "3 cases" },
      require: { quantity: true, price: true, confirmed: true },
      constraints: { price: { lte: "$55" } },
      permissions: HAGGLES,
    },
  ],
  [
    "Arrange a meeting",
    {
      goal: "sales.meeting",
      language: "en",
      input: { name: "Alex Morgan", date: "tomorrow", time: "14:00" },
      require: { date: true, time: true, confirmed: true },
      constraints: { time: { gte: "13:00", lte: "17:00" } },
      permissions: BOOKS,
      confirmation: "callee_acceptance",
    },
  ],
  [
    "Get a serial number",
    {
      goal: "support.serial",
      language: "en",
      input: { name: "Alex Morgan" },
      require: { serial: true },
      permissions: { ask: true, share_name: true },
    },
  ],
  [
    "Deliver a message",
    {
      goal: "phone.message",
      language: "en",
      input: { message: "Your order is ready to collect from the front desk." },
      require: { confirmed: true },
    },
  ],
];

/** Jobs in which the agent is the one who picks up. @type {[string, Contract][]} */
export const ANSWERING = [
  [
    "Take a booking, as a receptionist",
    {
      goal: "phone.reception",
      language: "en",
      input: { parking: "free behind the building" },
      fields: { name: "name" },
      require: { date: true, time: true, partySize: true, name: true, confirmed: true },
      constraints: { time: { gte: "18:00", lte: "21:00" }, partySize: { lte: 6 } },
    },
  ],
];

/** Jobs for judging a call that was held elsewhere. @type {[string, Contract][]} */
export const JUDGING = [
  ["Any booking or order", { goal: "transcript", language: "en", require: { confirmed: true } }],
  ...TEMPLATES.filter(([, { goal }]) => goal !== "phone.message").map(
    /** @returns {[string, Contract]} */
    ([name, { goal, language, require, confirmation }]) => [name, { goal, language, require, confirmation }],
  ),
];
