// Every worksheet function that Bothy calculates, besides those in formula/special-forms.ts.

import { ARRAYS } from "./arrays.ts";
import { CONDITIONAL } from "./criteria.ts";
import { DATES } from "./dates.ts";
import type { Definition, Definitions } from "./define.ts";
import { DISTRIBUTIONS } from "./distributions.ts";
import { ENGINEERING } from "./engineering.ts";
import { FINANCE } from "./finance.ts";
import { LOGIC } from "./logic.ts";
import { LOOKUP } from "./lookup.ts";
import { MATH } from "./math.ts";
import { REGRESSION } from "./regression.ts";
import { SECURITIES } from "./securities.ts";
import { STATISTICS } from "./statistics.ts";
import { SUBTOTAL_FUNCTIONS } from "./subtotals.ts";
import { TEXT } from "./text.ts";

const DEFINED: Definitions = {
  ...ARRAYS,
  ...CONDITIONAL,
  ...DATES,
  ...DISTRIBUTIONS,
  ...ENGINEERING,
  ...FINANCE,
  ...LOGIC,
  ...LOOKUP,
  ...MATH,
  ...REGRESSION,
  ...SECURITIES,
  ...STATISTICS,
  ...SUBTOTAL_FUNCTIONS,
  ...TEXT,
};

/** Other names, most from before Excel 2010, for the same function. */
const ALIASES = `BETAINV=BETA.INV BINOMDIST=BINOM.DIST CHIDIST=CHISQ.DIST.RT CHIINV=CHISQ.INV.RT CHITEST=CHISQ.TEST
  CONFIDENCE=CONFIDENCE.NORM COVAR=COVARIANCE.P CRITBINOM=BINOM.INV ERF.PRECISE=ERF ERFC.PRECISE=ERFC
  EXPONDIST=EXPON.DIST FDIST=F.DIST.RT FINV=F.INV.RT FORECAST=FORECAST.LINEAR FTEST=F.TEST GAMMADIST=GAMMA.DIST
  GAMMAINV=GAMMA.INV GAMMALN.PRECISE=GAMMALN LOGINV=LOGNORM.INV MODE=MODE.SNGL NORMDIST=NORM.DIST NORMINV=NORM.INV
  NORMSINV=NORM.S.INV PEARSON=CORREL PERCENTILE=PERCENTILE.INC PERCENTRANK=PERCENTRANK.INC POISSON=POISSON.DIST
  QUARTILE=QUARTILE.INC RANK=RANK.EQ STDEV=STDEV.S STDEVP=STDEV.P TINV=T.INV.2T TTEST=T.TEST VAR=VAR.S VARP=VAR.P
  WEIBULL=WEIBULL.DIST ZTEST=Z.TEST`;

export const FUNCTIONS: Definitions = {
  ...DEFINED,
  ...Object.fromEntries(
    ALIASES.split(/\s+/).map((pair) => {
      const [alias, name = ""] = pair.split("=");
      return [alias, DEFINED[name] as Definition];
    }),
  ),
};
