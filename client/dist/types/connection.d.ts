/** Whether a room is live, is taking its seat back, or has ended for good. */
export type Status = "connected" | "reconnecting" | "closed";
