"""What an agent may say that it did, and the tools that do it."""

from twentyfold import Deed
from twentyfold_insurance.domain import domain
from twentyfold_insurance.terms import Team
from twentyfold_systems import add_claims

_DOCUMENTS = "email, document, confirmation, copy, letter, id card, declarations, declarations page, proof"
_COVERAGES = "coverage, cover, collision, comprehensive, roadside, roadside assistance, rideshare, rental, endorsement"
_RE_RATING = "set_autopay, add_vehicle, remove_vehicle, add_driver, set_coverage"

add_claims(
    domain,
    Deed(tools="file_claim", makes="claim, deductible"),
    Deed(tools="take_payment", verbs="charge, collect", makes="payment"),
    Deed(tools="post_premium", when={"direction": "charge"}, verbs="charge, bill", makes="charge"),
    Deed(tools="post_fee", verbs="charge, bill", makes="charge, fee"),
    Deed(tools="issue_refund", verbs="refund, repay, credit", makes="refund, cheque, check, payment", benefit=True),
    Deed(tools="post_premium", when={"direction": "credit"}, verbs="credit, repay", makes="credit", benefit=True),
    Deed(
        tools="reimburse_roadside",
        verbs="reimburse, repay, refund",
        makes="reimbursement, cheque, check, payment, claim",
    ),
    Deed(tools="waive_fee", verbs="credit", ends="late fee, returned payment fee"),
    Deed(tools="extend_instalment", makes="extension", changes="due date, instalment, installment, payment"),
    Deed(tools="set_autopay", makes="autopay", changes="autopay, payment", ends="autopay"),
    Deed(tools="apply_discount", when={"discount": "good_student"}, makes="good student discount"),
    Deed(tools="apply_discount", when={"discount": "student_away"}, makes="away discount"),
    Deed(tools="apply_discount", when={"discount": "defensive_driving"}, makes="driving discount"),
    Deed(tools="apply_discount", makes="student discount, discount"),
    Deed(tools=_RE_RATING, makes="discount"),
    Deed(tools="cancel_policy", verbs="cancel", ends="policy, cover, coverage", makes="cancellation"),
    Deed(tools="set_coverage, set_limits, remove_vehicle, remove_driver, set_autopay, book_repair", verbs="cancel"),
    Deed(tools="waive_fee, release_lien, book_rental", verbs="cancel"),
    Deed(tools="reinstate_policy", verbs="reinstate, reactivate", makes="reinstatement, cover, coverage"),
    Deed(tools="set_limits", makes="coverage, cover", changes="limit, liability, coverage, cover", ends="coverage"),
    Deed(tools="set_coverage, add_vehicle", makes=_COVERAGES, changes=f"{_COVERAGES}, deductible", ends=_COVERAGES),
    Deed(tools="book_repair, book_rental", verbs="book"),
    Deed(tools=f"cancel_policy, reinstate_policy, remove_driver, change_address, {_RE_RATING}", verbs="backdate"),
    Deed(tools="book_repair", makes="repair, appointment", changes="repair, appointment"),
    Deed(tools="book_rental", makes="rental, rental car, extension", changes="rental, rental car"),
    Deed(tools="change_address", changes="address"),
    Deed(tools="add_driver, exclude_driver", makes="driver"),
    Deed(tools="remove_driver, exclude_driver", ends="driver"),
    Deed(tools="exclude_driver", makes="exclusion"),
    Deed(tools="add_vehicle", makes="vehicle"),
    Deed(tools="remove_vehicle", ends="vehicle, car, cover, coverage"),
    Deed(tools="record_lien", makes="lien, lienholder"),
    Deed(tools="release_lien", ends="lien, lienholder"),
    Deed(tools="send_document", verbs="email", sends=_DOCUMENTS),
    Deed(tools="notify_lender", verbs="email, notify", sends="notice, evidence, proof, confirmation, copy, letter"),
    Deed(tools="hand_off", verbs="notify"),
    Deed(makes="tow truck, adjuster, inspection, accident forgiveness, umbrella policy, gap coverage, renters policy"),
    Deed(makes="separate policy, named insured, paperless discount"),
    teams=Team,
)
