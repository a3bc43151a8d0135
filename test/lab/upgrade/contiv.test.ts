import { contiv } from "../../support/sites";
import { describeUpgrades } from "./scenarios";

describeUpgrades(contiv);
