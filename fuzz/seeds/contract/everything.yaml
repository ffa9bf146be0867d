goal: hotel.reservation
language: en
input: {name: Alex Morgan, date: 2026-09-12, time: "19:00", partySize: 2, breakfast: true, room: twin}
fields: {returnDate: date, room: [twin, double, suite]}
require: {date: true, time: true, partySize: true, price: true, reference: true, room: true, confirmed: true}
constraints:
  time: {gte: "19:00", lte: "20:30"}
  price: {lte: 200}
  breakfast: {eq: true}
permissions: {ask: true, reserve: true, share_name: true, negotiate: true}
budget: {maxDurationMs: 60000, maxTurns: 20}
