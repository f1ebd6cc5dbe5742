/** Header names are in lower case. */
export type Headers = Record<string, string | undefined>;

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** A write that is sent again with the same value in this header is not carried out again. */
export const REQUEST_ID_HEADER = "quittance-request-id";
