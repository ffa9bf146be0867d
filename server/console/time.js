// Waiting and repeating, for as long as a page is open.

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Does `work` again and again while the tab is in view. A failure is passed to `report`, and a success clears it.
 * @param {number} ms
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} work
 * @param {(error?: unknown) => void} [report]
 */
export async function poll(ms, signal, work, report = () => {}) {
  for (await sleep(ms); !signal.aborted; await sleep(ms)) {
    if (!document.hidden) await work().then(() => report(), report);
  }
}

/**
 * Makes `work` run one at a time. Any number of calls while it runs make it run once more.
 * @param {() => Promise<unknown>} work
 */
export function coalesced(work) {
  let isRunning = false;
  let isDue = false;
  return async () => {
    isDue = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isDue) {
        isDue = false;
        await work();
      }
    } finally {
      isRunning = false;
    }
  };
}
