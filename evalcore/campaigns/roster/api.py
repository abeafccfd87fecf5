"""The operations on people, as part of `Project`."""

from evalcore.campaigns.roster import changes, crowd, history, timesheet
from evalcore.people import directory, links
from evalcore.store.operation import Operations, action, operation
from evalcore.store.permissions import CAMPAIGN_VIEWERS, MANAGERS, OWNER


class PeopleOperations(Operations):
    people = operation(directory.people, MANAGERS)
    who_are = operation(directory.who_are, MANAGERS)
    person_of = operation(directory.person_of, MANAGERS)
    person_history = operation(history.person_history, MANAGERS)
    add_person = action(directory.add_person, MANAGERS)
    update_person = action(changes.update_person, MANAGERS)
    stand_down = action(changes.stand_down, MANAGERS)
    bring_back = action(changes.bring_back, MANAGERS)
    merge_people = action(changes.merge_people, MANAGERS)
    separate_person = action(changes.separate_person, MANAGERS)
    erase_person = action(changes.erase_person, MANAGERS)
    erase_evaluator = action(changes.erase_evaluator, MANAGERS)

    links = operation(links.evaluator_links, MANAGERS)
    person_link = operation(directory.person_link, MANAGERS)
    reissue_person_link = action(changes.reissue_person_link, MANAGERS)
    reissue_link = action(changes.reissue_link, MANAGERS)
    revoke_link = action(changes.revoke_link, MANAGERS)

    timesheet = operation(timesheet.timesheet, CAMPAIGN_VIEWERS)
    join = operation(crowd.join, OWNER)
    rejoin = operation(crowd.rejoin, OWNER)
    campaign_wording = operation(crowd.campaign_wording, OWNER)
